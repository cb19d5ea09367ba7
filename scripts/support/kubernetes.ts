/** A real Kubernetes API server on loopback. It has no nodes, so it validates and stores, and runs nothing. */
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type CondaPackage, installFromCondaForge, programIn } from "./conda.ts";
import { freePort, inFolder, type LocalServer } from "./local-server.ts";
import { startServer } from "./server-process.ts";

const KUBERNETES: CondaPackage = { name: "kubernetes-server", version: "1.34.3" };
const ETCD: CondaPackage = { name: "etcd", version: "3.4.16" };

/** A workload that falls short of the strictest Pod Security Standard then gets a warning. */
const ADMISSION = {
  apiVersion: "apiserver.config.k8s.io/v1",
  kind: "AdmissionConfiguration",
  plugins: [
    {
      name: "PodSecurity",
      configuration: {
        apiVersion: "pod-security.admission.config.k8s.io/v1",
        kind: "PodSecurityConfiguration",
        defaults: { warn: "restricted" },
      },
    },
  ],
};

export const hasApiServer: boolean = process.platform === "linux";

export const API_SERVER_PACKAGES: CondaPackage[] = hasApiServer ? [KUBERNETES, ETCD] : [];

function startEtcd(): Promise<LocalServer> {
  return inFolder(async (folder, port) => {
    const url = `http://127.0.0.1:${port}`;
    const args = [`--data-dir=${folder}`, `--listen-client-urls=${url}`, `--advertise-client-urls=${url}`];
    args.push(`--listen-peer-urls=http://127.0.0.1:${await freePort()}`);
    const etcd = programIn(await installFromCondaForge(ETCD), "etcd");
    return startServer(etcd, args, {}, { announcement: /ready to serve client requests/ });
  });
}

/** `env` leads Helm to this server, and never to a cluster of the developer's. */
export async function startApiServer(): Promise<{ env: Record<string, string>; stop(): Promise<void> }> {
  const etcd = await startEtcd();
  const token = randomUUID();
  let env: Record<string, string> = {};
  const server = await inFolder(async (folder, port) => {
    const written = (name: string, text: string | Buffer): Promise<string> =>
      writeFile(join(folder, name), text).then(() => join(folder, name));
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const key = await written("key.pem", privateKey.export({ type: "sec1", format: "pem" }));
    const flags = {
      "etcd-servers": `http://127.0.0.1:${etcd.port}`,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "secure-port": port,
      "cert-dir": folder,
      "token-auth-file": await written("tokens.csv", `${token},tester,tester,system:masters\n`),
      "admission-control-config-file": await written("admission.json", JSON.stringify(ADMISSION)),
      "service-account-issuer": "test",
      "service-account-key-file": key,
      "service-account-signing-key-file": key,
      "watch-cache": false,
    };
    env = {
      KUBECONFIG: join(folder, "no-config"),
      HELM_KUBEAPISERVER: `https://127.0.0.1:${port}`,
      HELM_KUBECAFILE: join(folder, "apiserver.crt"),
      HELM_KUBETOKEN: token,
    };
    const program = programIn(await installFromCondaForge(KUBERNETES), "kube-apiserver");
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    return startServer(program, args, {}, { announcement: /all system priority classes are created/ });
  }).catch(async (error: unknown) => {
    await etcd.stop();
    throw error;
  });
  return { env, stop: () => server.stop().then(() => etcd.stop()) };
}
