import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { document, project } from "../support/project.ts";
import { clientOf, release, TOKEN } from "../support/service.ts";

const { LIVE_MODEL_PROVIDER, LIVE_MODEL_NAME, LIVE_MODEL_URL, LIVE_PYTHON, PATH } = process.env;
const scripts = join(import.meta.dirname, "python");

async function served() {
  const folder = project({
    "main.agent.yaml": readFileSync(join(scripts, "served.agent.yaml")),
    "model.agent.yaml": document(
      "AgentModel",
      "default",
      `provider: ${LIVE_MODEL_PROVIDER}\nmodel: ${LIVE_MODEL_NAME}\napi_base: ${LIVE_MODEL_URL}\ntemperature: 0\nmax_tokens: 60`,
    ),
  });
  await release(folder);
  const { child } = folder.start(["serve", "--port=0"], { AGENTGRAPH_TOKEN: TOKEN });
  const [url] = /http:\S+/.exec(await once(child.stdout, "data"));
  const work = project({ "openapi.json": (await clientOf(url).call("GET /openapi.json", TOKEN)).text });
  const env = {
    PATH: LIVE_PYTHON + delimiter + PATH,
    PYTHONPATH: work.root,
    AGENTGRAPH_URL: url,
    AGENTGRAPH_TOKEN: TOKEN,
  };
  return execa({ cwd: work.root, env });
}

(LIVE_PYTHON ? describe : describe.skip)("the service, from Python", () => {
  it("generates a client without warnings, which is typed and works", async () => {
    const here = await served();
    const script = join(scripts, "generated_client.py");
    await here`openapi-python-client generate --path openapi.json --meta none --fail-on-warning`;
    // The other modules are the same for any document.
    await here`mypy --strict --follow-imports=silent ${script} agent_graph_client/api agent_graph_client/models`;
    assert.match((await here`python ${script}`).stderr, /Ran 7 tests/);

    const [, example] = /```python\n(from agent_graph_client.*?)```/s.exec(
      readFileSync("docs/library.md", "utf8"),
    );
    assert.equal((await here`python -c ${example}`).stdout, "completed No refund.");
  });

  it("answers the openai package", async () => {
    const here = await served();
    assert.match((await here`python ${join(scripts, "openai_client.py")}`).stderr, /Ran 5 tests/);
  });
});
