import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execaNode } from "execa";
import { removeFolder, repository, temporaryFolder } from "../../scripts/support/folders.ts";
import { DEFAULT_LIMITS } from "../../service/default-limits.ts";
import { startService } from "../../service/service.ts";
import { eventually } from "../support/eventually.ts";
import { startModelServer } from "../support/model-server.ts";
import { clientOf, release, TOKEN } from "../support/service.ts";
import { button, openWorkbench, runStatus, seriousFindings } from "./workbench.ts";

const folder = `${import.meta.dirname}/operated`;

describe("operating a service from the editor", () => {
  let editor, view, model, env, service, production, client;
  const prompts = [];
  const turn = Promise.withResolvers();

  const part = (name) => view.getByRole("region", { name, exact: true });
  const cli = (environment, ...args) =>
    execaNode(join(repository, "dist/cli.js"), args, { cwd: editor.folder, env: environment });
  /** What a team's pipeline does with a commit. */
  const ship = (from, to) => {
    for (const name of ["versions", "deployments.agent.yaml"])
      cpSync(join(from, name), join(to, name), { recursive: true });
  };
  const served = (...weights) =>
    eventually(async () => {
      ship(editor.folder, production);
      const { versions } = (await client.get("/v1/workflows")).workflows.find(
        ({ name }) => name === "support",
      );
      assert.deepEqual(
        versions.map(({ version, weight }) => [version, weight]),
        weights,
      );
    });

  before(async () => {
    model = await startModelServer(async ({ messages, tools }) => {
      const said = JSON.stringify(messages);
      prompts.push(said);
      if (tools) return said.includes("Wrap up") ? "Done." : turn.promise;
      if (said.includes("Name the topic")) return said.includes("late") ? "delivery" : "hours";
      return said.includes("delivery") && !said.includes("Promise nothing")
        ? "We guarantee <b>Monday</b>."
        : "Soon.";
    });
    env = { MODEL_URL: model.url, MODEL_KEY: "key-of-the-fake-model" };
    production = await temporaryFolder();
    cpSync(folder, production, { recursive: true });
    await release({ root: production, host: { environment: env, user: "ann" } });
    const environment = { ...env, AGENTGRAPH_TOKEN: TOKEN };
    const options = { host: "127.0.0.1", port: 0, grace: 0, log: () => undefined };
    service = await startService({ ...DEFAULT_LIMITS, ...options, root: production, environment });
    client = clientOf(service.url);
    editor = await openWorkbench({ folder, file: "support.agent.yaml", env });
    ship(production, editor.folder);
  });
  after(async () => {
    await editor?.close();
    await service?.close();
    await model?.close();
    await removeFolder(production);
  });

  it("connects with a token, and says that there was no traffic", async () => {
    await editor.lens("Run").waitFor();
    await editor.command("Agent Graph: Show Operations");
    view = await editor.view("operations");
    await button(view, "Connect to a Service").press("Enter");
    await editor.answer("Connect to a Service", `${service.url}/`);
    await editor.answer("Token for", "wrong");
    await runStatus(view, "Token refused").waitFor();
    await button(view, "Enter Token").click();
    await editor.answer("Token for", TOKEN);
    await view.getByText("No traffic in the last hour.").waitFor();
    assert.match(await part("Log").innerText(), /Serving support@1/);
    assert.ok(!(await view.content()).includes(TOKEN));
  });

  it("takes a bad production run through a fork, a test, a gate and a canary, and rolls back", async () => {
    await client.run({ input: "When do you open?" }, TOKEN, "support");
    const bad = await client.run({ input: "My parcel is late" }, TOKEN, "support");
    await view.getByLabel("Status").selectOption("Failed");
    await part("Traffic").getByText("50%").first().waitFor();
    await part("Recent runs").getByText("<b>Monday</b>").waitFor();
    await button(view, bad.run_id).click();
    const trace = await editor.view("trace");
    await runStatus(trace, "Failed").waitFor();

    await editor.openFile("support.agent.yaml");
    await editor.clickEndOf("Answer the question");
    await editor.page.keyboard.type(". Promise nothing.");
    prompts.length = 0;
    await trace.getByRole("row", { name: /reply/ }).click();
    await button(trace, "Fork from Here").click();
    await runStatus(trace, "Completed").waitFor();
    assert.equal(prompts.length, 1);
    assert.match(prompts[0], /about delivery. Promise nothing/);

    await editor.page.getByRole("button", { name: "Save as Test Case" }).click();
    await editor.line("id: my-parcel-is-late").waitFor();
    await editor.page.keyboard.press("ControlOrMeta+s");
    await eventually(() =>
      assert.match(readFileSync(join(editor.folder, "support.agent.yaml"), "utf8"), /my-parcel/),
    );
    await cli(env, "test", "--record");
    prompts.length = 0;
    assert.equal(JSON.parse((await cli({}, "test", "--replay", "--json")).stdout).gate_passed, true);
    assert.deepEqual(prompts, []);

    await editor.command("Agent Graph: Evaluate");
    await (await editor.view("evaluation")).getByText("1 of 1").first().waitFor();
    await editor.openFile("support.agent.yaml");
    await editor.command("Agent Graph: Publish Version");
    await button(
      editor.notification("Published support@2. It cites a passing evaluation."),
      "Canary...",
    ).click();
    const deployment = view.getByRole("article", { name: "support" });
    await deployment.getByLabel("Canary weight").fill("25");
    await button(deployment, "Start Canary").click();
    await deployment.getByText("The service has yet to follow.").waitFor();
    await served([1, 75], [2, 25]);
    await editor.command("Notifications: Clear All Notifications");
    await button(deployment, "Roll Back").click();
    await served([1, 100]);
    await part("Rollouts").getByText("support: v1, and v2 for 25%").waitFor();
  });

  it("answers an approval, and pauses and steers the agent that follows it", async () => {
    await editor.command("Notifications: Clear All Notifications");
    const { run_id } = await client.run({ input: "order 42" }, TOKEN, "refunds");
    await button(part("Approvals"), "Approve").click();
    await part("Approvals").locator(".refusal", { hasText: "amount" }).waitFor();
    for (const theme of ["light", "high-contrast", "dark"]) {
      await editor.setTheme(theme);
      await view.locator(`body.vscode-${theme}`).waitFor();
      assert.deepEqual(await seriousFindings(view), [], theme);
    }
    const chart = view.getByRole("slider", { name: "Requests over time" });
    await chart.press("Home");
    await chart.and(view.locator('[aria-valuenow="0"]')).waitFor();

    await part("Approvals").getByLabel("amount").fill("12");
    await button(part("Approvals"), "Approve").click();
    await eventually(() => assert.match(prompts.join(), /Refund 12/));
    await button(part("Live runs"), "Pause").click();
    await editor.statusBar("Pause takes effect").waitFor();
    turn.resolve({ calls: [{ name: "current_datetime" }] });
    await button(part("Live runs"), "Resume").waitFor();
    await button(part("Live runs"), "Steer").click();
    await editor.answer("Steer refunds", "Wrap up");
    await runStatus(await editor.view("trace"), "Completed").waitFor();
    assert.equal((await client.get(`/v1/runs/${run_id}`)).output, "Done.");
  });

  it("starts a local service with a token of its own, and ends it with the editor", async () => {
    await button(view, "Forget Service").click();
    const start = async () => {
      await button(view, "Start Service").click();
      const address = view.locator(".bar-detail", { hasText: "http://127.0.0.1" });
      return clientOf(await address.innerText());
    };
    const first = await start();
    await runStatus(view, "Ready").waitFor();
    assert.equal((await first.call("GET /v1/workflows", TOKEN)).status, 401);
    await button(view, "Stop Service").click();
    await runStatus(view, "Stopped").waitFor();
    assert.match(await part("Log").innerText(), /Serving support@1.*Stopped/s);
    await assert.rejects(first.call("GET /healthz"));

    const second = await start();
    assert.equal((await second.call("GET /healthz")).status, 200);
    assert.deepEqual([editor.pageErrors, editor.outsideRequests()], [[], []]);
    await editor.close();
    await eventually(() => assert.rejects(second.call("GET /healthz")));
  });
});
