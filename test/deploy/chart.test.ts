import assert from "node:assert/strict";
import { execa } from "execa";
import { parse, parseAllDocuments } from "yaml";
import { deliveryTool } from "../../scripts/support/delivery-tools.ts";
import { hasApiServer, startApiServer } from "../../scripts/support/kubernetes.ts";
import { freePort } from "../../scripts/support/local-server.ts";
import { eventually } from "../support/eventually.ts";
import { newDatabase } from "../support/postgresql.ts";
import { kept, project, workflow } from "../support/project.ts";
import { clientOf, release, TOKEN } from "../support/service.ts";
import { yamlBlocksIn } from "../support/yaml-blocks.ts";

const DOCUMENTED = parse(yamlBlocksIn("docs/deploying.md")[0]);
const GREETING = workflow('- { id: say, kind: Response, response: "Hello, {{ input }}" }');
const SQLITE = { store: "sqlite", sqlite: { storageClass: "fast" } };
const EVERYTHING = {
  imagePullSecrets: [{ name: "registry" }],
  env: { TEXT: 'a: "b" #{{ c }}', BYTES: 10_485_760, FLAG: true },
  api: { autoscaling: { enabled: true } },
  serviceAccountName: "agents",
  podAnnotations: { team: "support" },
  nodeSelector: { pool: "agents" },
  tolerations: [{ key: "spot", operator: "Exists" }],
  volumes: [{ name: "reports", persistentVolumeClaim: { claimName: "reports" } }],
  volumeMounts: [{ name: "reports", mountPath: "/project/reports" }],
};

async function helm(args, values = {}, env = {}) {
  const input = JSON.stringify({ image: "agents:1", ...values });
  return execa(await deliveryTool("helm"), [...args, "deploy/chart", "--values=-"], { input, env });
}

/** By kind and name, as `Service agents-api`. */
async function rendered(values) {
  const { stdout } = await helm(["template", "agents"], values);
  const objects = parseAllDocuments(stdout).map((parsed) => parsed.toJS());
  return Object.fromEntries(objects.map((one) => [`${one.kind} ${one.metadata.name}`, one]));
}

const podOf = (deployment) => deployment.spec.template.spec;
const variableOf = (deployment, wanted) =>
  podOf(deployment).containers[0].env.find(({ name }) => name === wanted);

/** Starts a pod's command on this machine, with loopback and the folder in place of the pod's own. */
async function startPod(deployment, folder, secret) {
  const [{ args, env, ports, readinessProbe }] = podOf(deployment).containers;
  const port = await freePort();
  const local = {
    "--project=/project": `--project=${folder.root}`,
    "--host=0.0.0.0": "--host=127.0.0.1",
    [`--port=${ports[0].containerPort}`]: `--port=${port}`,
  };
  const variables = env.map(({ name, value, valueFrom }) => [
    name,
    value ?? secret[valueFrom.secretKeyRef.key],
  ]);
  const { child, done } = folder.start(
    args.map((arg) => local[arg] ?? arg),
    { ...secret, ...Object.fromEntries(variables) },
  );
  const client = clientOf(`http://127.0.0.1:${port}`);
  await eventually(async () =>
    assert.equal((await client.call(`GET ${readinessProbe.httpGet.path}`)).status, 200),
  );
  return { ...client, stop: () => child.kill("SIGTERM") && done };
}

describe("the Helm chart", () => {
  it("passes helm lint", async () => {
    for (const values of [DOCUMENTED, SQLITE, EVERYTHING]) await helm(["lint", "--strict"], values);
  });

  it("leaves the number of pods to the autoscaler, and sends requests to the API alone", async () => {
    const chart = await rendered({ ...DOCUMENTED, grace: 100 });
    const [api, worker] = [chart["Deployment agents-api"], chart["Deployment agents-worker"]];
    assert.deepEqual([api.spec.replicas, worker.spec.replicas], [2, undefined]);
    const { scaleTargetRef, maxReplicas } = chart["HorizontalPodAutoscaler agents-worker"].spec;
    assert.deepEqual([scaleTargetRef.name, maxReplicas], ["agents-worker", 20]);
    assert.deepEqual(chart["Service agents-api"].spec.selector, api.spec.template.metadata.labels);
    assert.notDeepEqual(api.spec.selector, worker.spec.selector);
    for (const deployment of [api, worker]) {
      const { terminationGracePeriodSeconds, containers } = podOf(deployment);
      assert.ok(containers[0].args.includes("--grace=100"));
      assert.equal(terminationGracePeriodSeconds, 115);
      assert.equal(containers[0].securityContext.readOnlyRootFilesystem, true);
      assert.deepEqual(variableOf(deployment, "AGENTGRAPH_DATABASE_URL").valueFrom, {
        secretKeyRef: { name: "agentgraph", key: "AGENTGRAPH_DATABASE_URL" },
      });
    }
  });

  it("passes variables on as they were written", async () => {
    const api = (await rendered(EVERYTHING))["Deployment agents-api"];
    for (const [name, value] of Object.entries(EVERYTHING.env))
      assert.equal(variableOf(api, name).value, String(value));
  });

  it("refuses values that would not work", async () => {
    await assert.rejects(rendered({ image: "" }), /Set image to/);
    await assert.rejects(rendered({ worker: { replica: 3 } }), /'replica' not allowed/);
    await assert.rejects(rendered({ ...SQLITE, api: EVERYTHING.api }), /SQLite serves one pod/);
  });

  it("has one pod on SQLite, whose command serves a run", async () => {
    const chart = await rendered({ ...SQLITE, api: { replicas: 3 } });
    const { "Deployment agents-api": api, ...others } = chart;
    assert.deepEqual(Object.keys(others), ["PersistentVolumeClaim agents-api", "Service agents-api"]);
    assert.deepEqual([api.spec.replicas, api.spec.strategy.type], [1, "Recreate"]);

    const folder = project(GREETING);
    await release(folder);
    const pod = await startPod(api, folder, { AGENTGRAPH_TOKEN: TOKEN, AGENTGRAPH_DATABASE_URL: "unused" });
    assert.equal((await pod.run({ input: "pod" })).output, "Hello, pod");
    assert.equal((await pod.stop()).code, 0);
  });

  it("has an API and workers on PostgreSQL, whose commands serve a run", async () => {
    const chart = await rendered({ ...DOCUMENTED, env: {} });
    const folder = project(GREETING);
    await release(folder);
    const secret = { AGENTGRAPH_TOKEN: TOKEN, AGENTGRAPH_DATABASE_URL: await newDatabase() };
    const [api, worker] = await Promise.all(
      ["api", "worker"].map((name) => startPod(chart[`Deployment agents-${name}`], folder, secret)),
    );
    assert.equal((await api.run({ input: "pod" })).output, "Hello, pod");
    assert.match((await worker.call("GET /metrics", TOKEN)).text, /^agentgraph_active_runs \d/m);
    for (const pod of [api, worker]) assert.equal((await pod.stop()).code, 0);
  });

  it("installs and upgrades on a Kubernetes API server, as a restricted workload", async function () {
    if (!hasApiServer) this.skip();
    const server = await startApiServer();
    await kept({ close: () => server.stop() });
    const install = (values) => helm(["upgrade", "--install", "agents"], values, server.env);
    for (const values of [SQLITE, DOCUMENTED, EVERYTHING]) assert.equal((await install(values)).stderr, "");
    const hostFolder = { volumes: [{ name: "host", hostPath: { path: "/srv" } }] };
    assert.match((await install(hostFolder)).stderr, /would violate PodSecurity/);
  }).timeout(180_000);
});
