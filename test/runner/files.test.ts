import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { CreateBucketCommand, GetObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { ContainerClient } from "@azure/storage-blob";
import { openStorage } from "../../runner/storage/open.ts";
import { startAzurite, startS3 } from "../../scripts/support/data-servers.ts";
import { eventually } from "../support/eventually.ts";
import { document, kept, project, workflow } from "../support/project.ts";
import { closedAddress } from "../support/servers.ts";
import { stepRunner } from "../support/steps.ts";

const readIn = (connection) => (file) => ({ kind: "FileRead", file: { connection, ...file } });
const writeIn =
  (connection) =>
  (path, content, more = {}) => ({ kind: "FileWrite", file: { connection, path, content, ...more } });
const [read, write] = [readIn("files"), writeIn("files")];
const storage = (spec, environment, files) =>
  stepRunner(document("Connection", "files", `type: storage\n${spec}`), files, environment);

/** What holds on every kind of storage. `open` gives an empty one, beside which lies `secret.txt`. */
function storageContract(open) {
  it("writes, reads and lists", async () => {
    const files = open();
    assert.deepEqual(await files.output(write("a b/é+%#?.txt", "héllo")), {
      path: "a b/é+%#?.txt",
      bytes: 6,
    });
    await files.output([
      write("a b/deep/n.json", { n: [1] }),
      write("a bc.bin", "AP8=", { format: "base64" }),
    ]);
    assert.equal(await files.output(read({ path: "./a b/é+%#?.txt" })), "héllo");
    assert.deepEqual(await files.output(read({ path: "a b/deep/n.json" })), { n: [1] });
    assert.equal(await files.output(read({ path: "a bc.bin", format: "base64" })), "AP8=");
    const listed = async (file) =>
      (await files.output(read(file))).map(({ path, size }) => `${path} ${size}`);
    assert.deepEqual(await listed({ list: "." }), ["a b/deep/n.json 23", "a b/é+%#?.txt 6", "a bc.bin 2"]);
    assert.deepEqual(await listed({ list: "a b", match: "*.txt" }), ["a b/é+%#?.txt 6"]);
    assert.deepEqual(await listed({ list: "none" }), []);
    assert.match(await files.failure(read({ path: "a b" })), /^resource_denied: There is no file "a b"/);
  });

  it("overwrites, appends or fails", async () => {
    const files = open();
    await files.output([
      write("f.txt", "1", { mode: "fail" }),
      write("f.txt", "2"),
      write("f.txt", "3", { mode: "append" }),
    ]);
    assert.match(await files.failure(write("f.txt", "4", { mode: "fail" })), /exists already/);
    assert.match(await files.failure(write("f.txt", "5"), {}, {}), /^side_effects_not_approved/);
    assert.match(await files.failure(write("f.txt", "")), /allow_empty/);
    assert.equal(await files.output(read({ path: "f.txt" })), "23");
    assert.equal(
      await files.output([write("f.txt", "", { allow_empty: true }), read({ path: "f.txt" })]),
      "",
    );
  });

  it("loses no row that parallel steps append", async () => {
    const over = Array.from({ length: 12 }, (_, n) => String(n));
    const steps = [{ id: "add", ...write("log.csv", { n: "{{ item }}" }, { mode: "append" }) }];
    const rows = await open().output([
      { kind: "Map", map: { over, steps, concurrency: 12 } },
      read({ path: "log.csv" }),
    ]);
    assert.deepEqual(new Set(rows.map(({ n }) => n)), new Set(over));
  });

  it("keeps a value inside its prefix", async () => {
    const files = open();
    for (const path of ["../secret.txt", "a/../../secret.txt", "..\\secret.txt", "/secret.txt"])
      for (const step of [
        read({ path: "{{ path }}" }),
        read({ list: "{{ path }}" }),
        write("{{ path }}", "x"),
      ])
        assert.match(await files.failure(step, { path }), /^resource_denied: The path .* is refused/);
    assert.match(await files.failure(read({ path: "%2e%2e/secret.txt" })), /There is no file/);
  });

  it("works, and is tested, from the command line", async () => {
    const files = open();
    files.define([write("n.csv", [{ n: "007" }]), read({ path: "n.csv" })]);
    assert.deepEqual(
      (await files.cli("run", "main.agent.yaml", "--allow-side-effects", "--json")).json.output,
      [{ n: "007" }],
    );
    assert.equal(
      (await files.cli("connection", "files", "--json")).json.message,
      'Connected. The first file is "n.csv".',
    );
  });
}

/** What holds on both services. `put` writes a whole key, as another program would. */
function bucketContract({ open, address, put, goneAt }) {
  it("appends to what another writer has just written", async () => {
    const files = await kept(openStorage(address()));
    const { signal } = new AbortController();
    await put("race.txt", "old ");
    const { bucket } = files;
    const upload = bucket.put;
    bucket.put = async (...given) => {
      bucket.put = upload;
      await put("race.txt", "theirs ");
      return upload(...given);
    };
    await files.append("race.txt", () => Buffer.from("ours"), signal);
    assert.equal(String(await files.read("race.txt", 99, signal)), "theirs ours");
    await assert.rejects(files.read("race.txt", 10, signal), /has 11 bytes, and the limit is 10/);
    const listed = (await Array.fromAsync(files.list("", signal))).find(({ path }) => path === "race.txt");
    assert.equal((await files.stat("race.txt", signal)).version, listed.version);
    assert.equal(await files.stat("none.txt", signal), undefined);
  });

  it("tells a wrong key, a wrong name and a server that is down from a missing file", async () => {
    const step = read({ path: "f.txt" });
    assert.match(await open({ KEY: btoa("a wrong key") }).failure(step), /^resource_denied.*403/);
    assert.match(await open({ NAME: "nowhere" }).failure(step), /^resource_denied.*"nowhere" answered 404/);
    assert.match(
      await open(goneAt(await closedAddress())).failure(step),
      /^resource_unavailable.*connection was refused/,
    );
  });
}

let prefixes = 0;
const KEY = btoa("a key for the tests");

describe("files in a project folder", () => {
  const open = () => storage("folder: shared/files", {}, { "shared/secret.txt": "secret", ".env": "A=1" });
  storageContract(open);
  const [readHere, writeHere] = [readIn(), writeIn()];

  it("follows a link only as far as its folder", async () => {
    const files = open();
    const outside = project({ "other.txt": "other" }).root;
    await files.output(write("own.txt", "own"));
    const links = { in: "own.txt", up: "../secret.txt", out: outside, dangling: join(outside, "new.txt") };
    for (const [name, target] of Object.entries(links))
      symlinkSync(target, join(files.root, "shared/files", name));
    assert.equal(await files.output(read({ path: "in" })), "own");
    for (const step of [
      read({ path: "up" }),
      read({ list: "out" }),
      write("out/a/new.txt", "x"),
      write("dangling", "x"),
    ])
      assert.match(await files.failure(step), /^resource_denied.*link/);
    assert.deepEqual(
      (await files.output(read({ list: "." }))).map(({ path }) => path),
      ["in", "own.txt"],
    );
    assert.deepEqual(readdirSync(outside), ["other.txt"]);
  });

  it("neither reads nor lists credentials and the store", async () => {
    const files = open();
    symlinkSync(".env", join(files.root, "settings.txt"));
    for (const path of [".env", "settings.txt", ".agentgraph/runs.db"])
      assert.match(await files.failure(readHere({ path: "{{ path }}" }), { path }), /cannot reach/);
    assert.deepEqual(
      (await files.output(readHere({ list: "." }))).map(({ path }) => path),
      ["main.agent.yaml", "others.agent.yaml", "shared/secret.txt"],
    );
  });

  it("replaces a file whole, keeps its permissions and leaves nothing behind", async () => {
    const files = stepRunner("", { "out/f.txt": "old" });
    const path = join(files.root, "out/f.txt");
    chmodSync(path, 0o600);
    const before = statSync(path);
    await files.output(writeHere("out/f.txt", "new"));
    await files.failure(writeHere("out/f.txt", "no", { mode: "fail" }));
    assert.notEqual(statSync(path).ino, before.ino);
    assert.deepEqual([statSync(path).mode, readdirSync(join(files.root, "out"))], [before.mode, ["f.txt"]]);
  });

  it("parses by extension, and names what is wrong", async () => {
    const files = stepRunner("", {
      "a.JSON": '\uFEFF{"id": 9007199254740993}\r\n',
      "a.jsonl": '{"n": 1}\r\n\r\n2\r\n',
      "a.html": "<p>Hello <b>there</b></p>",
      "lines.json": "{}\n{}\n",
      "bad.jsonl": "1\n{\n",
      "bad.pdf": "no",
      "old.csv": Buffer.from("caf\xE9", "latin1"),
      "big.txt": "",
    });
    truncateSync(join(files.root, "big.txt"), 21 * 1024 * 1024);
    for (const [path, expected] of Object.entries({
      "a.JSON": { id: "9007199254740993" },
      "a.jsonl": [{ n: 1 }, 2],
      "a.html": "Hello there",
    }))
      assert.deepEqual(await files.output(readHere({ path })), expected);
    const faults = {
      "lines.json": /^parse_error.*format: jsonl/,
      "bad.jsonl": /^parse_error.*Line 2/,
      "bad.pdf": /^parse_error: "bad.pdf"/,
      "old.csv": /^parse_error.*not UTF-8/,
      "big.txt": /the limit is 20,971,520/,
    };
    for (const [path, fault] of Object.entries(faults))
      assert.match(await files.failure(readHere({ path })), fault);
  });

  it("appends rows in the form of the file that is there, and keeps formulas as text", async () => {
    const files = stepRunner("", { "out/t.csv": "\uFEFFname;n\r\nAnn;1" });
    const append = writeHere("out/t.csv", "{{ rows }}", { mode: "append" });
    await files.output(append, {
      rows: [{ n: "-12.50", name: "=1+1" }, { n: -3, name: "a,=b" }, { name: " @x" }],
    });
    assert.equal(
      readFileSync(join(files.root, "out/t.csv"), "utf8"),
      `\uFEFFname;n\r\nAnn;1\r\n'=1+1;-12.50\r\n"a,=b";-3\r\n' @x;\r\n`,
    );
    assert.match(await files.failure(append, { rows: { age: 3 } }), /no column for "age"/);
    assert.match(await files.failure(append, { rows: "=1+1" }), /format: text/);
  });

  it("loses no row that other processes append, and writes one header", async () => {
    const add =
      '{ id: add, kind: FileWrite, file: { path: log.csv, mode: append, content: { n: "{{ item }}" } } }';
    const { cli, root } = project(
      workflow(`- { id: each, kind: Map, map: { over: input, steps: [${add}] } }`),
    );
    const lists = ["a", "b", "c"].map((name) => Array.from({ length: 60 }, (_, n) => name + n));
    await Promise.all(
      lists.map((list) =>
        cli("run", "main.agent.yaml", "--allow-side-effects", "--input-json", JSON.stringify(list)),
      ),
    );
    const [header, ...rows] = readFileSync(join(root, "log.csv"), "utf8").trim().split("\n");
    assert.deepEqual([header, rows.sort()], ["n", lists.flat().sort()]);
  });

  it("appends to a long file as to a short one", async () => {
    const many = "Ann;1\r\n".repeat(40_000);
    const bodies = [many, `${many}Bo;2`, `"${"line\r\n".repeat(40_000)}";1\r\n`];
    for (const body of bodies) {
      const files = stepRunner("", { "t.csv": `name;n\r\n${body}` });
      await files.output(writeHere("t.csv", { n: 3, name: "Cy" }, { mode: "append" }));
      assert.ok(
        readFileSync(join(files.root, "t.csv"), "utf8") === `name;n\r\n${body.trimEnd()}\r\nCy;3\r\n`,
      );
    }
  });
});

describe("files on S3", () => {
  let server, client;
  const endpoint = () => `http://127.0.0.1:${server.port}`;
  const credentials = { accessKeyId: "tester", secretAccessKey: KEY };
  const put = (Key, Body) => client.send(new PutObjectCommand({ Bucket: "files", Key, Body }));
  before(async function () {
    this.timeout(600_000);
    server = await startS3("tester", KEY);
    client = new S3Client({
      endpoint: endpoint(),
      region: "us-east-1",
      forcePathStyle: true,
      credentials,
      defaultsMode: "standard",
    });
    await eventually(() => client.send(new CreateBucketCommand({ Bucket: "files" })));
    await put("secret.txt", "secret");
  });
  after(async () => {
    client?.destroy();
    await server?.stop();
  });
  const open = (environment = {}) =>
    storage(
      `bucket: \${NAME:-files}\nprefix: p${++prefixes}\nendpoint: \${ENDPOINT:-${endpoint()}}\naccess_key_id: tester\nsecret_access_key: \${KEY}`,
      { KEY, ...environment },
    );
  storageContract(open);
  bucketContract({
    open,
    put,
    goneAt: (ENDPOINT) => ({ ENDPOINT }),
    address: () => ({
      service: "s3",
      bucket: "files",
      prefix: "",
      region: "us-east-1",
      endpoint: endpoint(),
      credentials,
    }),
  });

  it("replays a write and a read, without the key and without making them", async () => {
    const { start, cli } = project(
      workflow(`
        - { id: save, kind: FileWrite, file: { connection: files, path: kept.txt, content: first } }
        - { id: load, kind: FileRead, file: { connection: files, path: kept.txt } }`) +
        document(
          "Connection",
          "files",
          `type: storage\nbucket: files\nendpoint: ${endpoint()}\naccess_key_id: tester\nsecret_access_key: \${KEY}`,
        ) +
        document("Tests", "main", "workflow: main\ncases: [{ id: one, expected: { equals: first } }]"),
    );
    assert.equal((await start(["test", "--record", "--allow-side-effects"], { KEY }).done).code, 0);
    await put("kept.txt", "second");
    assert.equal((await cli("test", "--replay")).code, 0);
    const { Body } = await client.send(new GetObjectCommand({ Bucket: "files", Key: "kept.txt" }));
    assert.equal(await Body.transformToString(), "second");
  });
});

describe("files on Azure Blob", () => {
  let server, client;
  const connectionString = (key = KEY, origin = `http://127.0.0.1:${server.port}`) =>
    `DefaultEndpointsProtocol=http;AccountName=tester;AccountKey=${key};BlobEndpoint=${origin}/tester`;
  const put = (key, text) => client.uploadBlockBlob(key, text, text.length);
  before(async () => {
    server = await startAzurite("tester", KEY);
    client = new ContainerClient(connectionString(), "files");
    await client.create();
    await put("secret.txt", "secret");
  });
  after(() => server?.stop());
  const open = ({ KEY: key, ORIGIN: origin, ...environment } = {}) =>
    storage(`container: \${NAME:-files}\nprefix: p${++prefixes}/\nconnection_string: \${AZURE}`, {
      AZURE: connectionString(key, origin),
      ...environment,
    });
  it("lists no folder of a hierarchical namespace as a file", async () => {
    await client.uploadBlockBlob("lake/reports", "", 0, { metadata: { hdi_isfolder: "true" } });
    await put("lake/reports/a.txt", "a");
    const address = {
      service: "azure",
      container: "files",
      prefix: "lake",
      connectionString: connectionString(),
    };
    const listed = await Array.fromAsync((await openStorage(address)).list("", new AbortController().signal));
    assert.deepEqual(
      listed.map(({ path }) => path),
      ["reports/a.txt"],
    );
  });
  it("masks the account's key, but not its name", async () =>
    assert.match(
      await open().output([write("k.txt", "tester {{ key }}"), read({ path: "k.txt" })], { key: KEY }),
      /^tester \W+\w*\W*$/,
    ));
  storageContract(open);
  bucketContract({
    open,
    put,
    goneAt: (ORIGIN) => ({ ORIGIN }),
    address: () => ({
      service: "azure",
      container: "files",
      prefix: "",
      connectionString: connectionString(),
    }),
  });
});
