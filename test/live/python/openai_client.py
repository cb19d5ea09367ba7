"""Drives the service through OpenAI's own package."""

import os
import unittest
from typing import Any

import openai
from openai.types.chat import ChatCompletionMessageParam

client = openai.OpenAI(base_url=f"{os.environ['AGENTGRAPH_URL']}/v1", api_key=os.environ["AGENTGRAPH_TOKEN"])


def said(text: str) -> list[ChatCompletionMessageParam]:
    return [{"role": "user", "content": text}]


class OpenAiClient(unittest.TestCase):
    def test_workflows_are_models(self) -> None:
        self.assertIn("chat", [model.id for model in client.models.list()])
        reply = client.chat.completions.create(model="greet", messages=said("Zoë"))
        self.assertEqual(reply.choices[0].message.content, "Hello, Zoë")

    def test_a_reply_streams_with_its_usage(self) -> None:
        with client.chat.completions.stream(
            model="chat", messages=said("Say hello."), stream_options={"include_usage": True}
        ) as stream:
            pieces = [event.delta for event in stream if event.type == "content.delta" and event.delta]
            whole = stream.get_final_completion()
        self.assertGreater(len(pieces), 1)
        self.assertEqual(whole.choices[0].finish_reason, "stop")
        assert whole.usage
        self.assertGreater(whole.usage.completion_tokens, 1)

    def test_a_waiting_run_names_its_approval(self) -> None:
        reply = client.chat.completions.create(model="refunds", messages=said("order 9"))
        [approval] = (reply.model_extra or {})["agentgraph"]["approvals"]
        run = client.post(f"/approvals/{approval['id']}", body={"decision": "rejected"}, cast_to=dict[str, Any])
        self.assertEqual((run["status"], run["output"]), ("completed", "No refund."))

    def test_errors_are_its_own_exceptions(self) -> None:
        with self.assertRaises(openai.NotFoundError):
            client.chat.completions.create(model="absent", messages=said("x"))
        with self.assertRaises(openai.BadRequestError):
            client.chat.completions.create(model="count", messages=said("{}"))
        with self.assertRaises(openai.AuthenticationError):
            client.with_options(api_key="wrong").models.list()
        with self.assertRaisesRegex(openai.APIError, "out of order"):
            list(client.chat.completions.create(model="broken", messages=said("x"), stream=True))

    def test_a_failed_run_is_not_retried(self) -> None:
        with self.assertRaises(openai.InternalServerError) as caught:
            client.chat.completions.create(model="broken", messages=said("x"), extra_headers={"X-Session-Id": "once"})
        self.assertEqual(caught.exception.code, "node_error")
        self.assertEqual(len(client.get("/runs?session=once", cast_to=dict[str, Any])["runs"]), 1)


unittest.main()
