import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { docxOf, pdfOf } from "../support/documents.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";

const READ = "- { id: read, kind: ReadAttachment }";

describe("attachments", () => {
  it("stay with a waiting run, and out of its trace", async () => {
    const steps = `
      - id: ask
        kind: HumanInTheLoop
        human: { message: "Read {{ run.attachments | map: 'name' | join: ', ' }}?" }
        routes: { approved: read, rejected: END }
      ${READ}`;
    const folder = project({
      "main.agent.yaml": workflow(steps),
      "in/a.pdf": pdfOf(["A heron."]),
      "b.docx": await docxOf(["An otter."]),
    });
    const { json } = await folder.cli(
      "run",
      "main.agent.yaml",
      "--attach",
      "in/a.pdf",
      "--attach",
      "b.docx",
      "--json",
    );
    assert.equal(json.approvals[0].message, "Read a.pdf, b.docx?");
    const runs = await folder.runs();
    assert.doesNotMatch(JSON.stringify(await runs.trace(json.run_id)), /heron|JVBER|Buffer/);
    rmSync(join(folder.root, "in"), { recursive: true });
    assert.equal(
      (await runs.decide(json.approvals[0].id, "approved")).output,
      "[a.pdf]\nA heron.\n\n[b.docx]\nAn otter.",
    );
  });

  it("are refused before the run if missing, too large or of one name", async () => {
    const half = Buffer.alloc(13 << 20, "x");
    const folder = project({
      "main.agent.yaml": workflow(READ),
      "a.txt": half,
      "b.txt": half,
      "in/a.txt": "",
    });
    for (const [second, reason] of [
      ["none.txt", /does not exist/],
      ["b.txt", /25 MB of files in all/],
      ["in/a.txt", /has that name/],
    ]) {
      const { code, stderr } = await folder.cli(
        "run",
        "main.agent.yaml",
        "--attach",
        "a.txt",
        "--attach",
        second,
      );
      assert.equal(code, 2);
      assert.match(stderr, reason);
    }
  });

  it("fail the step that reads one that is corrupt or absent", async () => {
    const folder = project(
      workflow('- { id: a, kind: ReadAttachment, attachment: { name: "{{ input }}" } }'),
    );
    const attachments = [{ name: "a.pdf", bytes: Buffer.from("no") }];
    assert.match((await folder.run("a.pdf", { attachments })).error.message, /"a.pdf" cannot be read/);
    assert.match((await folder.run("b.pdf", { attachments })).error.message, /The run has "a.pdf"/);
  });

  it("are read by an agent, a part at a time", async () => {
    const call = { name: "read_attachment", args: { name: "long.txt", part: 2 } };
    const server = await kept(
      startModelServer((_body, _stream, count) => (count === 1 ? { calls: [call] } : "Done.")),
    );
    const agent =
      "- { id: a, kind: AutonomousAgent, agent: { steering: Help., tools: [{ builtin: read_attachment }] } }";
    const attachments = [
      { name: "long.txt", bytes: Buffer.from(`${"word ".repeat(3999)}\n\nThe very end.`) },
    ];
    assert.equal(
      (await project(workflow(agent) + modelAt(server)).run("hi", { attachments })).output,
      "Done.",
    );
    const [first, second] = server.requests.map(({ json }) => json);
    assert.deepEqual(first.tools[0].function.parameters.properties.name.enum, ["long.txt"]);
    assert.equal(second.messages.at(-1).content, "The very end.\n\n[Part 2 of 2.]");
  });

  it("in a test case come from the project alone", async () => {
    const cases = "workflow: main\ncases: [{ id: a, attachments: [a.md], expected: { contains: heron } }]";
    const folder = project({
      "main.agent.yaml": workflow(READ) + document("Tests", "main", cases),
      "a.md": "heron",
      ".env": "A=heron",
    });
    assert.equal((await folder.cli("test", "--json")).json.passed, 1);
    rmSync(join(folder.root, "a.md"));
    symlinkSync(join(folder.root, ".env"), join(folder.root, "a.md"));
    const { code, stderr } = await folder.cli("test");
    assert.equal(code, 2);
    assert.match(stderr, /cannot reach ".env"/);
  });
});
