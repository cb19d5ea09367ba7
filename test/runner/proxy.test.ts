import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { kept, modelAt, project, workflow } from "../support/project.ts";
import { closedAddress, startServer } from "../support/servers.ts";

const CERTIFY =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem -subj /CN=far -addext subjectAltName=DNS:*.far.invalid";
/** Every name is this machine. */
const RESOLVER = `const dns = require("node:dns"), { lookup } = dns;
dns.lookup = (_name, ...rest) => lookup("127.0.0.1", ...rest);`;

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  await kept({ close: () => server.close().closeAllConnections() });
  return server.address().port;
}

function runWith(folder, environment) {
  const args = ["run", "main.agent.yaml", "--json", "--allow-side-effects"];
  return folder.start(args, environment).done.then(({ json }) => json);
}

describe("a proxy", () => {
  it("tunnels HTTPS with its own password, for all hosts but those in NO_PROXY", async function () {
    const folder = project({ "resolver.cjs": RESOLVER });
    if (spawnSync("openssl", CERTIFY.split(" "), { cwd: folder.root }).status !== 0) this.skip();
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(folder.root, name)));
    const port = await listening(
      createSecureServer({ key, cert }, ({ headers }, response) => {
        const content = `${headers.host.split(".")[0]}${headers["proxy-authorization"] ?? ""}`;
        response.setHeader("content-type", "application/json");
        response.end(JSON.stringify({ choices: [{ message: { content } }] }));
      }),
    );
    const tunnels = [];
    const proxy = createServer().on("connect", ({ url, headers }, socket) => {
      tunnels.push(`${url.split(".")[0]} ${atob(headers["proxy-authorization"].slice("Basic ".length))}`);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      const onward = connect(port, "127.0.0.1");
      for (const end of [socket, onward]) end.on("error", () => undefined);
      socket.pipe(onward).pipe(socket);
    });
    const at = (host) => `https://${host}.far.invalid:${port}`;
    const said = (id) => `"{{ steps.${id}.choices[0].message.content }}"`;
    folder.write(
      "main.agent.yaml",
      workflow(`
        - { id: shop, kind: APICall, http: { url: "${at("shop")}" } }
        - { id: near, kind: APICall, http: { url: "${at("near")}" } }
        - { id: ask, agent: {} }
        - { id: all, kind: Response, response: [${said("shop")}, ${said("near")}, "{{ steps.ask }}"] }`) +
        modelAt({ url: at("model") }),
    );
    const { output, error } = await runWith(folder, {
      HTTPS_PROXY: `http://me:p%40ss@127.0.0.1:${await listening(proxy)}`,
      NO_PROXY: "other.invalid, near.far.invalid",
      NODE_EXTRA_CA_CERTS: "cert.pem",
      NODE_OPTIONS: "--require ./resolver.cjs",
    });
    assert.deepEqual(output ?? error, ["shop", "near", "model"]);
    assert.deepEqual(tunnels, ["shop me:p@ss", "model me:p@ss"]);
  });

  it("is named when it refuses or is down, and a write then counts as not sent", async () => {
    const tunnels = createServer().on("connect", (_request, socket) => socket.end("HTTP/1.1 407 No\r\n\r\n"));
    const plain = await kept(startServer(() => ({ status: 407, body: "" })));
    const refusal = /^The proxy answered 407 Proxy Authentication Required .* NO_PROXY\.$/;
    const cases = [
      ["https", `http://127.0.0.1:${await listening(tunnels)}`, refusal],
      ["http", plain.url, refusal],
      ["https", await closedAddress(), /^The proxy at .* was refused\. .* NO_PROXY\.$/],
    ];
    await Promise.all(
      cases.map(async ([scheme, HTTP_PROXY, message]) => {
        const step = `- { id: a, kind: APICall, http: { method: POST, url: "${scheme}://shop.invalid" } }`;
        assert.match((await runWith(project(workflow(step)), { HTTP_PROXY })).error.message, message);
      }),
    );
  });
});
