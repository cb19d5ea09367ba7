import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { checkFile } from "../../language/project/check.ts";
import { loadProject } from "../../language/project/load.ts";
import { workflowIn } from "../../language/project/snapshot.ts";
import { sealed } from "../../language/versions/file.ts";
import { readVersion } from "../../language/versions/read.ts";
import { refOf } from "../../language/versions/reference.ts";
import { openFile } from "../../runner/host.ts";
import { deploy, rollBack } from "../../runner/versions/deploy.ts";
import { deployedIn, versionFor } from "../../runner/versions/deployed.ts";
import { publish } from "../../runner/versions/publish.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";

const saying = (text, name = "main") =>
  workflow(`- { id: say, kind: Response, response: ${JSON.stringify(text)} }`, "", name);
const calling = (callee, name = "main") =>
  workflow(`- { id: call, kind: Subflow, subflow: { workflow: ${callee} } }`, "", name);
const ASKING = workflow("- { id: ask, agent: { skills: [prompt.md] } }");
const MOCK = document("AgentModel", "default", "provider: mock");

function versioned(files, environment?) {
  const made = project(files, environment);
  const { root, host } = made;
  const load = () => loadProject(fs, root, {});
  return {
    ...made,
    read: (path) => readFileSync(join(root, path), "utf8"),
    version: (ref) => readVersion(fs, root, refOf(ref)),
    deploy: (ref, options?) => deploy(root, refOf(ref), options),
    deployed: async () => deployedIn(await load()),
    async publish(text?, name = "main") {
      if (text) made.write("main.agent.yaml", text);
      const opened = await openFile(join(root, "main.agent.yaml"), root, host);
      return publish(workflowIn(opened.file, opened.project, name), opened.project, host);
    },
    async problems() {
      const loaded = await load();
      return [...loaded.files.values()]
        .flatMap((file) => checkFile(file, loaded))
        .map(({ message }) => message);
    },
  };
}

async function withVersions(count) {
  const made = versioned({});
  for (let number = 1; number <= count; number++) await made.publish(saying(`v${number}`));
  return made;
}

const served = ({ workflows }) =>
  workflows.flatMap(({ name, versions }) =>
    versions.map(({ version, weight }) => `${name}@${version} ${weight}`),
  );

describe("publishing", () => {
  it("gives one version to one behaviour, whatever its comments and line endings", async () => {
    const made = versioned({ "prompt.md": "Be\nbrief.", "model.yaml": MOCK });
    const first = await made.publish(ASKING);
    const text = made.read("versions/main@1.json");
    made.write("prompt.md", "Be\r\nbrief.");
    assert.deepEqual(await made.publish(`# A note\n${ASKING}`.replaceAll("\n", "\r\n")), {
      ...first,
      created: false,
    });
    made.write("prompt.md", "Be kind.");
    assert.equal((await made.publish()).version, 2);
    made.write("model.yaml", `${MOCK}  temperature: 1\n`);
    assert.equal((await made.publish()).version, 3);
    made.write("prompt.md", "Be\nbrief.");
    made.write("model.yaml", MOCK);
    assert.equal((await made.publish()).version, 1);
    assert.equal(made.read("versions/main@1.json"), text);
  });

  it("records the author and the commit, and whether the sources differed from it", async () => {
    const made = versioned(saying("one"));
    const git = (...args) => execFileSync("git", args, { cwd: made.root, encoding: "utf8" }).trim();
    git("init", "-q");
    git("config", "user.name", "Test Author");
    git("config", "user.email", "author@example.com");
    git("add", ".");
    git("-c", "commit.gpgsign=false", "commit", "-qm", "First");
    made.write("unrelated.txt", "");
    await made.publish();
    await made.publish(saying("two"));
    const [one, two] = [await made.version("main@1"), await made.version("main@2")];
    assert.deepEqual(
      [one.author, one.git],
      ["Test Author", { revision: git("rev-parse", "HEAD"), dirty: false }],
    );
    assert.equal(two.git.dirty, true);
  });

  it("reads a file that a checkout or a formatter has respaced, and refuses any other change", async () => {
    const made = await withVersions(1);
    const path = "versions/main@1.json";
    const text = made.read(path);
    const { format: _format, checksum: _checksum, ...body } = JSON.parse(text);
    for (const same of [`\uFEFF${text.replaceAll("\n", "\r\n")}`, JSON.stringify(JSON.parse(text))]) {
      made.write(path, same);
      assert.equal((await made.version("main@1")).hash, body.hash);
    }
    for (const [changed, reason] of [
      [text.replace('"response": "v1"', '"response": "v9"'), /changed after it was published/],
      [text.replace(/"author": ".*"/, '"author": "other"'), /changed after it was published/],
      [sealed({ ...body, hash: "0" }), /does not match its hash/],
      [text.slice(0, 100), /not valid JSON/],
      [`<<<<<<< HEAD\n${text}`, /merge conflict/],
      ["null", /changed after/],
      [text.replace('"format": 1', '"format": 2'), /newer Agent Graph/],
      [sealed({ ...body, step_registry: 99 }), /newer Agent Graph/],
    ]) {
      made.write(path, changed);
      await assert.rejects(made.version("main@1"), reason);
    }
    made.write("versions/main@7.json", text);
    await assert.rejects(made.version("main@7"), /it was published as main@1/);
    assert.equal((await made.publish()).version, 8);
  });

  it("numbers publishes that race without a gap or a double", async () => {
    const made = versioned(
      Object.fromEntries(["a", "b", "c", "d"].map((one) => [`${one}.yaml`, saying(one === "d" ? "a" : one)])),
    );
    const results = await Promise.all(
      ["a", "b", "c", "d"].map((one) => made.cli("publish", `${one}.yaml`, "--json")),
    );
    const numbers = results.map(({ json }) => json.version);
    assert.deepEqual(numbers.slice(0, 3).sort(), [1, 2, 3]);
    assert.equal(numbers[3], numbers[0]);
    assert.equal(readdirSync(join(made.root, "versions")).length, 3);
    made.write("main.agent.yaml", saying("e"));
    const inOneProcess = await Promise.all([made.publish(), made.publish()]);
    assert.deepEqual(
      inOneProcess.map(({ version }) => version),
      [4, 4],
    );
  });

  it("keeps a name that no file system takes inside versions/", async () => {
    const made = versioned({});
    const name = '..\\a: "b"*é';
    await made.publish(saying("x", `'${name}'`), name);
    assert.deepEqual(readdirSync(join(made.root, "versions")), ["..%5Ca%3A %22b%22%2Aé@1.json"]);
    await made.deploy(`${name}@1`);
    assert.deepEqual(served(await made.deployed()), [`${name}@1 100`]);
  });

  it("refuses the mock that stands in for an undefined model, in a callee too", async () => {
    const made = versioned(calling("inner") + workflow("- { id: ask, agent: { prompt: Hi } }", "", "inner"));
    await assert.rejects(
      made.publish(),
      /"inner" uses the model "default", which the project does not define/,
    );
    assert.equal(existsSync(join(made.root, "versions")), false);
  });

  it("writes no credential", async () => {
    const secret = "plum-orchard-4711";
    const made = versioned({ "prompt.md": "Hi" }, { SHOP_TOKEN: secret, DB_PASSWORD: "default" });
    const using = (settings) =>
      workflow(`
        - { id: get, kind: APICall, http: { connection: shop, url: /a } }
        - { id: ask, agent: { skills: [prompt.md] } }`) +
      MOCK +
      document("Connection", "shop", `type: http\n${settings}`);
    const sound =
      'url: "https://me:${DB_PASSWORD}@${HOST:-shop.test}:${PORT}"\nheaders: { Authorization: "Bearer ${SHOP_TOKEN}" }';
    for (const settings of [
      "url: https://shop.test\nheaders: { Authorization: Bearer written-out }",
      'url: https://shop.test\nheaders: { X-Api-Key: "${KEY:-written-out}" }',
      'url: "https://me:written-out@${HOST}"',
      "url: https://shop.test?api_key=written-out",
    ])
      await assert.rejects(
        made.publish(using(settings)),
        /main.agent.yaml:\d+: "shop" holds a credential(?!.*written-out)/,
      );
    for (const pasted of [secret, `ghp_${"a1".repeat(18)}`]) {
      made.write("prompt.md", `Use ${pasted}`);
      await assert.rejects(made.publish(using(sound)), /prompt.md holds a credential/);
    }
    made.write("prompt.md", "Never ask for a password: customers keep theirs.");
    assert.equal((await made.publish()).version, 1);
    assert.ok(!made.read("versions/main@1.json").includes(secret));
  });
});

describe("name@version", () => {
  it("runs the pinned text and its own callees beside the draft", async () => {
    const made = versioned({});
    await made.publish(calling("leaf", "inner") + saying("old {{ input }}", "leaf"), "inner");
    const main = workflow(`
      - { id: draft, kind: Subflow, subflow: { workflow: inner, input: a } }
      - { id: once, kind: Subflow, subflow: { workflow: inner@1, input: b } }
      - { id: each, kind: Map, map: { over: "{{ input }}", workflow: inner@1 } }
      - { id: again, kind: Loop, loop: { workflow: inner@1, until: "contains: old", max_iterations: 2 } }
      - { id: say, kind: Response, response: "{{ steps.draft }}, {{ steps.once }}, {{ steps.again }}" }`).replace(
      "max_iterations: 2 }",
      "max_iterations: 2 }, routes: { default: say, exhausted: say }",
    );
    await made.publish(main + calling("leaf", "inner") + saying("new {{ input }}", "leaf"));
    assert.equal((await made.run(["c"])).output, 'new a, old b, old ["old c"]');

    const elsewhere = versioned({});
    cpSync(join(made.root, "versions/main@1.json"), join(elsewhere.root, "versions/main@1.json"));
    const { snapshot } = await elsewhere.version("main@1");
    assert.equal(
      (await (await elsewhere.runs()).start(snapshot, { input: ["c"] })).output,
      'new a, old b, old ["old c"]',
    );
  });

  it("is an agent's tool, by its name or through run_workflow", async () => {
    const made = versioned({});
    const inner = (text, description = "Answers") => saying(text, `inner, description: ${description}`);
    await made.publish(inner("old"), "inner");
    const agent = (tools) =>
      workflow(`- { id: boss, kind: AutonomousAgent, agent: { steering: Work, tools: [${tools}] } }`) + MOCK;
    const calls = [
      { name: "inner", args: { input: "a" } },
      { name: "run_workflow", args: { workflow: "inner@1", input: "a" } },
    ];
    const model = await kept(
      startModelServer(({ messages }) => (messages.at(-1).role === "tool" ? "done" : { calls })),
    );
    const pinned = agent("{ workflow: inner@1 }, { builtin: run_workflow, workflows: [inner@1] }");
    made.write("main.agent.yaml", pinned.replace(MOCK, modelAt(model)) + inner("new"));
    assert.equal((await made.run("go")).output, "done");
    const results = model.requests[1].json.messages.filter(({ role }) => role === "tool");
    assert.deepEqual(
      results.map(({ content }) => /old|new/.exec(content)?.[0]),
      ["old", "old"],
    );

    // The model reads the description of a workflow that it may choose.
    const choosing = agent("{ builtin: run_workflow, workflows: [inner] }");
    await made.publish(choosing + inner("old"));
    assert.equal((await made.publish(choosing + inner("old", "Refuses"))).created, true);
  });

  it("adds nothing to the draft's coverage", async () => {
    const made = versioned({});
    await made.publish(saying("old", "inner"), "inner");
    const tests = document(
      "Tests",
      "main",
      "workflow: main\ncases: [{ id: one, input: a, expected: { equals: old } }]",
    );
    made.write("main.agent.yaml", calling("inner@1") + saying("new", "inner") + tests);
    const { json } = await made.cli("test", "--coverage", "--json");
    assert.deepEqual([json.passed, json.coverage.length], [1, 1]);
  });

  it("keeps as many runs as the project now says", async () => {
    const made = versioned({ "agentgraph.yaml": "kind: Project\nspec: { keep_runs: 1 }" });
    await made.publish(saying("old"));
    await made.deploy("main@1");
    made.write("agentgraph.yaml", "kind: Project\nspec: { keep_runs: 50 }");
    const { snapshot } = versionFor((await made.deployed()).workflows[0], "any");
    const runs = await made.runs();
    for (const input of [1, 2, 3, 4]) await runs.start(snapshot, { input });
    assert.equal((await runs.list()).length, 4);
  });

  it("is checked against the version's input and output", async () => {
    const made = versioned({});
    const inner = workflow(
      "- { id: say, kind: Response, response: { total: 1 } }",
      "input: { type: object, properties: { order: { type: string } }, additionalProperties: false }",
      "inner",
    );
    await made.publish(inner, "inner");
    const problems = async (text) => (
      made.write("main.agent.yaml", text), (await made.problems()).join("\n")
    );
    assert.match(await problems(calling("inner@1, input: { ordr: a }")), /"inner@1" has no field "ordr"/);
    assert.match(
      await problems(
        `${calling("inner@1")}    - { id: say, kind: Response, response: "{{ steps.call.totl }}" }`,
      ),
      /totl.*Did you mean "total"/,
    );
    assert.match(
      await problems(calling("inner@2")),
      /inner@2 is not published. The newest version is inner@1/,
    );
    assert.match(await problems(calling("iner@1")), /Did you mean "inner@1"/);
    assert.match(await problems(calling("inner@latest")), /names no version/);
    assert.equal(await problems(calling("inner@1", "inner")), "");
    made.write(
      "versions/inner@1.json",
      made.read("versions/inner@1.json").replace('"total": 1', '"total": 2'),
    );
    assert.match(await problems(calling("inner@1")), /changed after it was published/);
    await assert.rejects(made.run(""), /changed after it was published/);
  });
});

describe("deploying", () => {
  it("goes through a canary, a promotion and rollbacks", async () => {
    const made = await withVersions(3);
    const after = async (change) => (await change, served(await made.deployed()).join(", "));
    await assert.rejects(made.deploy("main@1", { canary: 5 }), /beside another version/);
    assert.equal(await after(made.deploy("main@1")), "main@1 100");
    assert.equal((await made.deploy("main@1")).changed, false);
    assert.equal(await after(made.deploy("main@2", { canary: 10 })), "main@1 90, main@2 10");
    assert.equal(await after(made.deploy("main@2")), "main@2 100");
    assert.equal(await after(made.deploy("main@3")), "main@3 100");
    assert.equal(await after(made.deploy("main@1", { canary: 50 })), "main@3 50, main@1 50");
    for (const expected of [3, 2, 1])
      assert.equal(await after(rollBack(made.root, "main")), `main@${expected} 100`);
    await assert.rejects(rollBack(made.root, "main"), /deployed before main@1/);
    await assert.rejects(rollBack(made.root, "mian"), /not deployed. Did you mean "main"/);
    await assert.rejects(made.deploy("main@4"), /not published/);
    assert.deepEqual(await made.problems(), []);
  });

  it("changes only the values, in the file that holds the document", async () => {
    const made = await withVersions(2);
    const written = (lines) =>
      `\uFEFF# Live 🚀\nkind: Deployment\nmetadata: {name: 'main'}\nspec:\n${lines}\n${MOCK}`.replaceAll(
        "\n",
        "\r\n",
      );
    made.write("ops/live.yaml", written("    version:   1 # stable"));
    await made.deploy("main@2");
    assert.match(made.read("ops/live.yaml"), /previous:/);
    assert.ok(made.read("ops/live.yaml").includes("    version:   2 # stable\r\n"));
    await rollBack(made.root, "main");
    assert.equal(made.read("ops/live.yaml"), written("    version:   1 # stable"));
    assert.equal(existsSync(join(made.root, "deployments.agent.yaml")), false);
  });

  it("loses none of the deploys that race for one file", async () => {
    const made = versioned({});
    for (const name of ["a", "b", "c"]) await made.publish(saying(name, name), name);
    await Promise.all(["a", "b", "c"].map((name) => made.deploy(`${name}@1`)));
    assert.deepEqual(served(await made.deployed()).sort(), ["a@1 100", "b@1 100", "c@1 100"]);
  });

  it("names each Deployment that it refuses, and serves the rest", async () => {
    const made = versioned({});
    for (const name of ["sound", "altered", "ungated", "twice", "off"])
      await made.publish(saying("v1", name), name);
    made.write(
      "versions/altered@1.json",
      made.read("versions/altered@1.json").replace('"response": "v1"', '"response": ""'),
    );
    const of = (name, more = "") => document("Deployment", name, `version: 1\n${more}`);
    made.write(
      "one.yaml",
      of("sound") + of("altered") + of("absent") + of("twice") + of("ungated", "require_evaluation: true"),
    );
    made.write("two.yaml", `${of("twice") + of("off")}enabled: false\n`);
    made.write("three.yaml", "kind: Deployment\nmetadata: { name: [\n");
    const deployed = await made.deployed();
    assert.deepEqual(served(deployed), ["sound@1 100"]);
    const reasons = Object.fromEntries(deployed.refusals.map(({ name, reason }) => [name, reason]));
    assert.deepEqual(Object.keys(reasons).sort(), ["", "absent", "altered", "twice", "ungated"]);
    assert.match(reasons[""], /three.yaml.*yaml-syntax/);
    assert.match(reasons.absent, /not published/);
    assert.match(reasons.altered, /changed after/);
    assert.match(reasons.twice, /also has a Deployment in one.yaml/);
    assert.match(reasons.ungated, /cites no passing evaluation/);
  });

  it("gives the canary its share of sessions, and keeps them as its weight grows", () => {
    const sessions = Array.from({ length: 10_000 }, (_, index) => `session-${index}`);
    const onCanary = (weight) => {
      const deployed = {
        name: "main",
        versions: [
          { version: 1, weight: 100 - weight },
          { version: 2, weight },
        ],
      };
      return new Set(sessions.filter((session) => versionFor(deployed, session).version === 2));
    };
    assert.deepEqual([onCanary(0).size, onCanary(100).size], [0, 10_000]);
    assert.ok(Math.abs(onCanary(10).size - 1000) < 100);
    assert.ok(onCanary(10).isSubsetOf(onCanary(25)));
  });
});
