import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { isListedHost, isPublicAddress } from "../../runner/http/addresses.ts";
import { calling } from "../support/calling.ts";
import { kept } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const OWN = ["127.0.0.1"];
const HTML = { "content-type": "text/html" };

/** What an agent's model is told of the page. It throws if the call failed. */
async function fetched(url, allow, more = {}) {
  const folder = await calling(JSON.stringify({ builtin: "fetch_url", allow, ...more }), "fetch_url", {
    url,
  });
  const { output, steps } = await folder.run("");
  if (steps[1].status === "failed") throw new Error(output);
  return output;
}

async function read(answer) {
  return fetched((await kept(startServer(answer))).url, OWN);
}

describe("public_only", () => {
  it("keeps a listed host out of reach if it is private", async () => {
    const server = await kept(startServer(() => ({ body: "inside" })));
    for (const url of [server.url, server.url.replace("127.0.0.1", "localhost")])
      await assert.rejects(
        fetched(url, [...OWN, "localhost"], { public_only: true }),
        /not a public address/,
      );
    assert.equal(server.requests.length, 0);
  });
});

describe("https_only", () => {
  it("refuses plain HTTP, even to a listed host", async () => {
    const server = await kept(startServer(() => ({ body: "plain" })));
    await assert.rejects(fetched(server.url, OWN, { https_only: true }), /starts with "https:/);
    assert.equal(server.requests.length, 0);
  });
});

describe("classifying addresses", () => {
  it("takes none for public that is private, local or reserved, in any form", () => {
    const addresses = `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.9.9.9 169.254.0.7 172.16.0.1 172.31.255.255 192.0.0.8
      192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16 :: ::1 fc00::1 fd12::1 fe80::1
      fe80::1%eth0 fec0::1 ff02::1 ::ffff:10.0.0.1 ::ffff:7f00:1 ::7f00:1 64:ff9b::a00:1 64:ff9b:1::1
      2002:a00:1:: 2001::1 2001:db8::1 nonsense`;
    assert.deepEqual(addresses.split(/\s+/).filter(isPublicAddress), []);
  });

  it("takes the others for public", () => {
    const addresses = [
      "11.0.0.1",
      "172.32.0.1",
      "100.128.0.1",
      "2600::1",
      "::ffff:11.0.0.1",
      "64:ff9b::b00:1",
    ];
    assert.deepEqual(addresses.filter(isPublicAddress), addresses);
  });

  it("matches a host by its whole name, or below a starred one", () => {
    const listed = (host) => isListedHost(host, ["Wiki.example", "*.docs.example", "::1", "bücher.example"]);
    const hosts = ["wiki.example", "wiki.example.", "a.b.docs.example", "[::1]", "xn--bcher-kva.example"];
    assert.deepEqual(hosts.filter(listed), hosts);
    assert.deepEqual(
      ["a.wiki.example", "docs.example", "mydocs.example", "wiki.example.org"].filter(listed),
      [],
    );
  });
});

describe("the tool that fetches a URL", () => {
  for (const host of ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]) {
    it(`does not reach this machine as ${host}`, async () => {
      const server = await kept(startServer(() => ({ body: "private" })));
      await assert.rejects(fetched(server.url.replace("127.0.0.1", host)), /is not a public address/);
      assert.deepEqual(server.requests, []);
    });
  }

  it("reaches only the allowed hosts, on each redirect too", async () => {
    const target = await kept(startServer(() => ({ body: "inside" })));
    const { url } = await kept(
      startServer(() => ({ status: 302, headers: { location: target.url }, body: "" })),
    );
    const named = url.replace("127.0.0.1", "localhost");
    await assert.rejects(fetched(named, ["localhost"]), /127\.0\.0\.1 is not among the hosts/);
    await assert.rejects(fetched(target.url, []), /is not among the hosts/);
    assert.deepEqual(target.requests, []);
    assert.equal(await fetched(named, ["localhost", ...OWN]), "inside");
  });

  it("takes only web addresses without credentials", async () => {
    const { url, requests } = await kept(startServer(() => ({ body: "" })));
    await assert.rejects(fetched("data:text/plain,hello", OWN), /Write a whole URL/);
    await assert.rejects(fetched(url.replace("//", "//me:word@"), OWN), /cannot hold a user name/);
    assert.deepEqual(requests, []);
  });

  it("turns a page into text, in its own encoding, zipped or not", async () => {
    const page = `<style>p {}</style><script>run()</script><nav>Menu</nav><h1>Café</h1>
      <p>See <a href="/more">more</a> &amp; <img src="data:x">less.</p><table><tr><th>a<td>1<tr><th>b<td>2</table>`;
    const headers = { "content-type": "text/html; charset=iso-8859-1", "content-encoding": "gzip" };
    const text = await read(() => ({ headers, body: gzipSync(Buffer.from(page, "latin1")) }));
    assert.equal(text.trim(), "Café\n\nSee more [/more] & less.\n\na | 1 | \nb | 2 |");
  });

  it("takes the encoding from the page when the header has none", async () => {
    const body = Buffer.from('<meta charset="iso-8859-1"><p>Café</p>', "latin1");
    assert.equal(await read(() => ({ headers: HTML, body })), "Café");
  });

  it("names a status that the standard does not have", async () => {
    await assert.rejects(
      read(() => ({ status: 999, body: "" })),
      /answered 999\.$/,
    );
  });

  it("stops reading a page that never ends, and says that it is cut", async () => {
    const text = await read((_request, response) => {
      const more = () => response.write("words ".repeat(20_000));
      response.writeHead(200, HTML).on("drain", more);
      more();
    });
    assert.ok(text.length < 50_100 && text.endsWith("left out.]"));
  });

  it("reads a page that nests without end", async () => {
    assert.match(
      await read(() => ({ headers: HTML, body: `Start${"<b>".repeat(1_000_000)}` })),
      /^Start.*left out/s,
    );
  });

  it("fails on what is not text, and on a refusal", async () => {
    await assert.rejects(
      read(() => ({ headers: { "content-type": "image/png" }, body: "x" })),
      /image\/png, which is not text/,
    );
    await assert.rejects(
      read(() => ({ status: 404, headers: HTML, body: "<p>Gone" })),
      /404 Not Found: Gone\.$/,
    );
  });
});
