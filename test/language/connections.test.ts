import { checkProblems } from "./check.ts";

describe("connections", () => {
  it("takes only the keys of its type", () =>
    checkProblems(`
      { kind: Connection, metadata: { name: a }, spec: { type: http, url: "https://a.example", env: {} } }
      #                                                                                        ^^^ unknown-key: type http
      ---
      { kind: Connection, metadata: { name: b }, spec: { type: mcp, command: npx, transport: sse } }
      #                                                                           ^^^^^^^^^ unknown-key: with "command"
      ---
      { kind: Connection, metadata: { name: c }, spec: { type: mcp, args: [x] } }
      #                                          ^^^^ missing-key: "command" or "url"
      ---
      { kind: Connection, metadata: { name: d }, spec: { type: mcp, command: npx -y server } }
      #                                                                      ^^^^^^^^^^^^^ invalid-value: "args"
      ---
      { kind: Connection, metadata: { name: e }, spec: { type: mcp, command: /opt/my tools/server } }
      `));

  it("finds a credential among a program's settings", () =>
    checkProblems(
      `
      kind: Connection
      metadata: { name: box }
      spec:
        type: mcp
        command: server
        args: [--token-file, ./token, --no-auth, main.js, --api-key, abc123]
        #                                                            ^^^^^^ literal-secret
        env: { AUTH_MODE: basic, BOX_TOKEN: def456 }
        #                                   ^^^^^^ literal-secret
      `,
      ["def456", '"${BOX_TOKEN}"'],
    ));

  it("must be of the type that the step needs", () =>
    checkProblems(`
      - { id: one, kind: MCP, mcp: { connection: box, tool: get } }
      - { id: two, kind: A2A, a2a: { connection: box, message: Hi } }
      #                                          ^^^ unusable-resource: needs one of type a2a
      - { id: three, kind: APICall, http: { connection: box } }
      #                                                 ^^^ unusable-resource: needs one of type http
      #- box.yaml
      { kind: Connection, metadata: { name: box }, spec: { type: mcp, command: server } }
      `));
});
