import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { Masker } from "../../runner/secrets/mask.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const SECRET = 'pl4nted/"va lue';
const SHAPED = [
  `sk-${"a1".repeat(12)}`,
  `ghp_${"B".repeat(30)}`,
  `AKIA${"C".repeat(16)}`,
  `eyJ${"d".repeat(12)}.${"e".repeat(12)}.sig`,
];

describe("masking", () => {
  const masker = new Masker([SECRET]);

  it("hides a credential as it is, in JSON and in a URL", () => {
    for (const form of [SECRET, JSON.stringify(SECRET).slice(1, -1), encodeURIComponent(SECRET)])
      assert.equal(masker.text(`<${form}>`), "<[masked]>");
  });

  it("hides common token shapes, and the values of telling keys", () => {
    for (const token of SHAPED) assert.equal(masker.text(`use ${token} now`), "use [masked] now");
    assert.equal(
      masker.text("Bearer abc123def456 access_token=abcdef&x postgres://me:hunter2@db"),
      "Bearer [masked] access_token=[masked]&x postgres://me:[masked]@db",
    );
    assert.deepEqual(masker.value({ password: "x", max_tokens: 5, note: "x" }), {
      password: "[masked]",
      max_tokens: 5,
      note: "x",
    });
  });

  it("leaves ordinary text alone", () => {
    const text =
      "The risk-assessment-framework, the bearer responsible, a token of thanks, https://example.com:8080/a@b";
    assert.equal(masker.text(text), text);
  });

  it("masks a stream as it would the whole text, wherever the pieces are cut", async () => {
    const words = fc.constantFrom(
      SECRET,
      ...SHAPED,
      "Bearer abc123def456",
      "password: hunter22",
      "plain",
      "pl4n",
      "sk",
      "secret",
      "😀",
      "https://a.example/b",
    );
    await fc.assert(
      fc.property(
        fc.array(words, { maxLength: 8 }),
        fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
        (chosen, sizes) => {
          const text = chosen.join(" ");
          let shown = "";
          const stream = masker.stream((piece) => (shown += piece));
          for (let at = 0, index = 0; at < text.length; index++)
            stream.write(text.slice(at, (at += sizes[index % sizes.length])));
          stream.end();
          assert.equal(shown, masker.text(text));
        },
      ),
      { seed: 1, numRuns: 2000 },
    );
  });

  it("keeps a planted credential out of every output, even once it is no longer set", async () => {
    const [key, token] = ["planted-model-key", "planted-shop-token"];
    const model = await kept(
      startModelServer((_body, _stream, count) =>
        count === 1
          ? ["it is plan", "ted-model", "-key"]
          : { status: 401, body: { error: { message: `Bad key ${key}` } } },
      ),
    );
    const shop = await kept(
      startServer(({ headers }) => ({ body: { echo: headers.authorization.split(" ")[1] } })),
    );
    const steps = `
      - { id: echo, kind: APICall, http: { connection: shop } }
      - { id: tell, agent: {} }
      - { id: ask, kind: HumanInTheLoop, human: { message: "{{ steps }}" }, routes: { approved: fail, rejected: END } }
      - { id: fail, agent: {} }`;
    const tests = document(
      "Tests",
      "t",
      "workflow: main\ncases: [{ id: c, mocks: { ask: { signal: rejected }, tell: { result: x } }, expected: { when: steps.echo.echo > 1 } }]",
    );
    const connection = document(
      "Connection",
      "shop",
      `type: http\nurl: ${shop.url}\nheaders: { Authorization: "Bearer \${TOKEN}" }`,
    );
    const folder = project(workflow(steps) + modelAt(model, "api_key: ${KEY}") + connection + tests, {
      KEY: key,
      TOKEN: token,
    });

    const waiting = await folder.run("");
    const outputs = [JSON.stringify([waiting, folder.events])];
    assert.equal(
      folder.events
        .filter(({ type }) => type === "text.delta")
        .map(({ text }) => text)
        .join(""),
      "it is [masked]",
    );
    const unset = { KEY: "", TOKEN: "" };
    for (const [args, env] of [
      [["approve", waiting.approvals[0].id]],
      [["test"]],
      [["test", "--json"]],
      [["trace", waiting.run_id], unset],
      [["trace", waiting.run_id, "--json"], unset],
      [["resume", waiting.run_id, "--json"], unset],
    ]) {
      const { stdout, stderr } = await folder.start(args, env).done;
      outputs.push(stdout + stderr);
    }
    for (const output of outputs) {
      assert.match(output, /\[masked\]/);
      assert.doesNotMatch(output, /planted/);
    }
  });

  it("stores no credential of its own accord, in a store that only its owner can read", async () => {
    const model = await kept(startModelServer(() => "fine"));
    const folder = project(workflow("- { id: a, agent: {} }") + modelAt(model, "api_key: ${KEY}"), {
      KEY: "planted-key",
    });
    await folder.run("");
    const store = join(folder.root, ".agentgraph");
    for (const name of readdirSync(store))
      assert.ok(!readFileSync(join(store, name)).includes("planted-key"), name);
    assert.equal(readFileSync(join(store, ".gitignore"), "utf8"), "*\n");
    if (process.platform !== "win32")
      assert.deepEqual(
        [store, join(store, "runs.db")].map((path) => statSync(path).mode & 0o77),
        [0, 0],
      );
  });
});
