"""Drives the service through the client that was generated from its OpenAPI document."""

import json
import os
import unittest

from agent_graph_client import AuthenticatedClient
from agent_graph_client.api.service import (
    cancel_run,
    decide_approval,
    follow_run,
    get_activity,
    get_run,
    get_session,
    get_trace,
    get_traffic,
    list_approvals,
    list_runs,
    list_workflows,
    start_run,
)
from agent_graph_client.api.triggers import trigger_count, trigger_greet
from agent_graph_client.models import (
    DecideApprovalBody,
    DecideApprovalBodyValues,
    Decision,
    ErrorResponse,
    Run,
    RunError,
    RunStatus,
    StartRunBody,
    TriggerCountBody,
    TriggerCountItem,
)

URL = os.environ["AGENTGRAPH_URL"]
client = AuthenticatedClient(URL, os.environ["AGENTGRAPH_TOKEN"])


def start(workflow: str, body: StartRunBody) -> Run:
    run = start_run.sync(workflow, client=client, body=body)
    assert isinstance(run, Run), run
    return run


class GeneratedClient(unittest.TestCase):
    def test_a_run_waits_for_an_approval(self) -> None:
        run = start("refunds", StartRunBody(input_="order 42 é🙂", session="a/b"))
        self.assertEqual(run.status, RunStatus.WAITING)
        listed = list_approvals.sync(client=client, workflow="refunds")
        assert listed and not isinstance(listed, ErrorResponse)
        [approval] = [one for one in listed.approvals if one.run_id == run.run_id]
        self.assertEqual(approval.message, "Refund order 42 é🙂?")
        assert isinstance(approval.form, dict)
        self.assertEqual(approval.form["required"], ["amount"])

        unfilled = decide_approval.sync(approval.id, client=client, body=DecideApprovalBody(Decision.APPROVED))
        assert isinstance(unfilled, ErrorResponse)
        self.assertEqual(unfilled.error.code, "invalid_input")
        body = DecideApprovalBody(Decision.APPROVED, values=DecideApprovalBodyValues.from_dict({"amount": 12}))
        done = decide_approval.sync(approval.id, client=client, body=body)
        assert isinstance(done, Run)
        self.assertEqual((done.status, done.output), (RunStatus.COMPLETED, {"refunded": 12}))
        self.assertEqual(get_run.sync(run.run_id, client=client), done)

        trace = get_trace.sync(run.run_id, client=client)
        assert trace and not isinstance(trace, ErrorResponse)
        self.assertIn("approval.decided", [event.type_ for event in trace.events])
        session = get_session.sync("refunds", "a/b", client=client)
        assert session and not isinstance(session, ErrorResponse)
        self.assertEqual([turn.input_ for turn in session.turns], ["order 42 é🙂"])

    def test_a_run_is_left_followed_and_cancelled(self) -> None:
        run = start("refunds", StartRunBody(input_="order 7", wait=False))
        self.assertIn('"status":"waiting"', str(follow_run.sync(run.run_id, client=client)))
        cancelled = cancel_run.sync(run.run_id, client=client)
        assert isinstance(cancelled, Run)
        page = list_runs.sync(client=client, status=RunStatus.CANCELLED)
        assert page and not isinstance(page, ErrorResponse)
        self.assertEqual([one.run_id for one in page.runs], [run.run_id])

    def test_a_key_makes_two_requests_one_run(self) -> None:
        body = StartRunBody(input_={"who": "Ann"})
        first, second = (start_run.sync("greet", client=client, body=body, idempotency_key="k") for _ in "12")
        assert isinstance(first, Run) and isinstance(second, Run)
        self.assertEqual(first.run_id, second.run_id)

    def test_a_trigger_takes_its_typed_input(self) -> None:
        self.assertEqual(trigger_greet.sync(client=client, who="Ann & Bo"), "Hello, Ann & Bo")
        body = TriggerCountBody(goods=[TriggerCountItem(price=2.5), TriggerCountItem(price=1)])
        self.assertEqual(trigger_count.sync(client=client, body=body), 2)

    def test_text_streams(self) -> None:
        body = StartRunBody(input_="Say hello.", stream=True).to_dict()
        with client.get_httpx_client().stream("POST", "/v1/workflows/chat/runs", json=body, timeout=120) as answer:
            events = [json.loads(line[6:]) for line in answer.iter_lines() if line.startswith("data: ")]
        pieces = [event["text"] for event in events if event.get("type") == "text.delta"]
        self.assertGreater(len(pieces), 1)
        self.assertEqual("".join(pieces), Run.from_dict(events[-1]).output)

    def test_errors_are_typed(self) -> None:
        failed = start("broken", StartRunBody(input_="x"))
        assert isinstance(failed.error, RunError)
        self.assertEqual((failed.status, failed.error.step), (RunStatus.FAILED, "crash"))
        for caller, workflow, status, code in [
            (client, "absent", 404, "not_found"),
            (client, "count", 400, "invalid_input"),
            (AuthenticatedClient(URL, "wrong"), "greet", 401, "unauthenticated"),
        ]:
            answer = start_run.sync_detailed(workflow, client=caller, body=StartRunBody(input_={}))
            assert isinstance(answer.parsed, ErrorResponse)
            self.assertEqual((answer.status_code, answer.parsed.error.code), (status, code))

    def test_what_is_served_can_be_watched(self) -> None:
        run = start("greet", StartRunBody(input_={"who": "Bo"}))
        served, traffic = list_workflows.sync(client=client), get_traffic.sync(client=client)
        activity = get_activity.sync(client=client)
        assert served and traffic and activity
        assert not (isinstance(served, ErrorResponse) or isinstance(traffic, ErrorResponse) or isinstance(activity, ErrorResponse))
        self.assertIn("GET /greet", [one.trigger for one in served.workflows])
        self.assertGreater(traffic.total.completed, 0)
        self.assertEqual(activity.ended[0].run_id, run.run_id)


unittest.main()
