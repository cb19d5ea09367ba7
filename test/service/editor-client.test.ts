import assert from "node:assert/strict";
import { readService } from "../../client/operations/readings.ts";
import { readAddress, ServiceClient, tokenProblem } from "../../client/operations/service-client.ts";
import { kept, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";
import { jwt, serving, TOKEN } from "../support/service.ts";

const CHOICE = { workflow: "", window: "1h", ending: "" };

describe("the editor's client of a service", () => {
  it("takes one spelling of an address, and none that would expose a token", () => {
    for (const text of [" HTTPS://Agents.Example.com:443/shop/ ", "https://agents.example.com/shop"])
      assert.deepEqual(readAddress(text), { address: "https://agents.example.com/shop" });
    assert.deepEqual(readAddress("http://localhost:8080/"), { address: "http://localhost:8080" });
    for (const [text, problem] of [
      ["localhost:8080", /such as/],
      ["http://agents.example.com", /unprotected/],
      ["http://localhost.example.com", /unprotected/],
      ["https://ann:secret@agents.example.com", /address alone/],
    ])
      assert.match(readAddress(text).problem, problem);
    assert.match(tokenProblem("two\nlines"), /one line/);
  });

  it("sends the token neither along a redirect nor to another kind of server", async () => {
    const other = await kept(startServer(async () => ({ body: { hello: "world" } })));
    const moved = await kept(
      startServer(async () => ({ status: 307, headers: { location: other.url }, body: {} })),
    );
    await assert.rejects(new ServiceClient(moved.url, TOKEN).get("/v1/workflows"), /redirects/);
    assert.equal(other.requests.length, 0);
    const { status, problem } = await readService(new ServiceClient(other.url, TOKEN), CHOICE);
    assert.deepEqual(
      [status, other.requests.map(({ headers }) => headers.authorization)],
      ["unreachable", [undefined]],
    );
    assert.match(problem, /does not answer like/);
  });

  it("reads the parts that a token is good for, and says why not the others", async () => {
    const steps = `- { id: ask, kind: HumanInTheLoop, human: { message: "Well?" }, routes: { approved: END, rejected: END } }`;
    const { url, run, close } = await serving(workflow(steps));
    await run();
    const client = new ServiceClient(url, await jwt("ann", { scopes: ["agent:approve"] }));
    const { status, approvals, traffic, log } = await readService(client, CHOICE);
    assert.deepEqual([status, approvals.value.questions.map(({ message }) => message)], ["ready", ["Well?"]]);
    assert.match(traffic.problem, /lacks the scope agent:observe/);
    assert.match(log.problem, /lacks the scope logs:read/);
    await close();
    assert.match((await readService(client, CHOICE)).problem, /cannot be reached/);
  });
});
