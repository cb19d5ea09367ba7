import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { document, project, workflow } from "../support/project.ts";

const saying = (text, id = "say") => workflow(`- { id: ${id}, kind: Response, response: ${text} }`);
const expecting = (text, name = "main", more = "") =>
  document(
    "Tests",
    name,
    `workflow: main\ncases: [{ id: one, input: hi, expected: { contains: [${text}]${more} } }]`,
  );

async function check(running, code, pattern) {
  const result = await running;
  assert.match(result.stdout + result.stderr, pattern);
  assert.equal(result.code, code);
}

describe("versions on the command line", function () {
  this.timeout(120_000);

  it("publishes through a gate only the behaviour that passed all its tests", async () => {
    const { cli, write, root } = project({
      "agentgraph.yaml": "kind: Project\nspec: { require_evaluation: true }",
      "main.agent.yaml": saying("good") + expecting("good"),
      "more.yaml": expecting("better", "more"),
    });
    const publish = () => cli("publish", "main.agent.yaml");
    await cli("evaluate", "main.agent.yaml");
    await check(publish(), 1, /"more" has not been evaluated on this behaviour/);
    await cli("evaluate", "more.yaml");
    await check(publish(), 1, /of "more", passed 0 of 1 cases/);
    write("more.yaml", expecting("goo", "more"));
    await cli("evaluate", "more.yaml");
    write("main.agent.yaml", saying("goodish") + expecting("good"));
    await check(publish(), 1, /has not been evaluated/);
    assert.equal(existsSync(join(root, "versions")), false);
    write("main.agent.yaml", `# Same again\n${saying("good")}${expecting("good")}`);
    await check(publish(), 0, /Published main@1 as versions\/main@1.json. It cites a passing evaluation/);

    rmSync(join(root, ".agentgraph"), { recursive: true });
    await check(cli("deploy", "main@1"), 0, /main@1 gets every session/);
    const citation = "versions/main@1.evaluation.json";
    write(citation, readFileSync(join(root, citation), "utf8").replace('"passed": 1', '"passed": 9'));
    await check(cli("versions"), 1, /Not served: .*evaluation.json is refused/);
  });

  it("runs, compares, evaluates and deploys a version whose draft has moved on", async () => {
    const { cli, write, root } = project({
      "main.agent.yaml": saying("old"),
      "tests.yaml": expecting("old", "main", ", must_call: [say]"),
    });
    await cli("publish", "main.agent.yaml");
    write("main.agent.yaml", saying("new", "renamed"));
    const elsewhere = project({});
    cpSync(join(root, "versions"), join(elsewhere.root, "shop/versions"), { recursive: true });
    await Promise.all([
      check(cli("run", "main@1"), 0, /^old\n.*main@1/s),
      check(elsewhere.cli("run", "shop/versions/main@1.json"), 0, /^old\n/),
      check(cli("run", "main@2"), 2, /^main@2 is not published/),
      check(cli("diff", "main@1"), 0, /^-\s+response: old\n\+\s+response: new\n.*behaviour differs/ms),
      check(cli("deploy", "main@1", "--require-evaluation"), 1, /Run "agentgraph evaluate main@1"/),
    ]);
    assert.equal(existsSync(join(root, "deployments.agent.yaml")), false);
    await check(cli("evaluate", "main@1"), 0, /100%/);
    await check(cli("deploy", "main@1", "--require-evaluation"), 0, /Wrote deployments.agent.yaml/);
    await cli("publish", "main.agent.yaml");
    const [, { json }] = await Promise.all([
      check(cli("deploy", "main@2", "--canary", "5%"), 1, /needs a passing evaluation/),
      cli("versions", "--json"),
    ]);
    assert.deepEqual(
      json.versions.map(({ version, evaluated, weight }) => [version, evaluated, weight]),
      [
        [1, true, 100],
        [2, false, null],
      ],
    );
  });
});
