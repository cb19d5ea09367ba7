import assert from "node:assert/strict";
import { parse, stringify } from "yaml";
import { safeArguments, safeRecord } from "../../language/import/credentials.ts";
import { Translation } from "../../language/import/translation.ts";
import { holdsToken } from "../../protocol/token-shapes.ts";
import { imported } from "../support/imported.ts";

const PLACE = { file: "source.yaml" };
const TOKEN = `ghp_${"a1".repeat(18)}`;
const safe = (record) => safeRecord(record, "s", PLACE, new Translation("t", holdsToken));

describe("credentials in an imported source", () => {
  it("are known by their names", () => {
    for (const name of ["DB_PASS", "API_KEY_2", "SSH_PASSPHRASE", "subscriptionKey", "PASSWORD"])
      assert.deepEqual(safe({ [name]: "пароль" }), { [name]: `\${S_${name.toUpperCase()}}` });
  });

  it("are cut out of longer values", () => {
    for (const [written, expected] of [
      [
        "https://hunter@a.example/x?apiKey=two&page=1",
        "https://${S_PASSWORD}@a.example/x?apiKey=${S_APIKEY}&page=1",
      ],
      ["postgres://u:hun@ter@h/db", "postgres://u:${S_PASSWORD}@h/db"],
      ["Server=h;Password=hunter;Port=1", "Server=h;Password=${S_PASSWORD};Port=1"],
      ["host=h password='hun ter'", "host=h password='${S_PASSWORD}'"],
      ['{"Authorization":"Bearer hunter"}', '{"Authorization":"Bearer ${S_AUTHORIZATION}"}'],
      ["srv --token hunter --port 1", "srv --token ${S_TOKEN} --port 1"],
      [TOKEN, "${S_TOKEN}"],
      ["${DB:-postgres://u:hunter@h/db}", "${DB}"],
      ["${API_TOKEN:-hunter}", "${API_TOKEN}"],
      ["https://u:${P:-hunter}@h", "https://u:${P}@h"],
    ])
      assert.equal(safe({ SETTING: written }).SETTING, expected);
  });

  it("are cut out of arguments", () => {
    const pairs = [
      ["-c", "API_TOKEN=one srv --password two", "API_TOKEN=${S_API_TOKEN} srv --password ${S_PASSWORD}"],
      ["--header", "Authorization:Bearer one", "Authorization:Bearer ${S_AUTHORIZATION}"],
      ["-v", "--header=X-Api-Key: one", "--header=X-Api-Key: ${S_X_API_KEY}"],
      ["-u", "bob:one", "bob:${S_PASSWORD}"],
      ["--pass", "one two", "${S_PASS}"],
    ];
    for (const [option, written, expected] of pairs)
      assert.deepEqual(safeArguments([option, written], "s", PLACE, new Translation("t", holdsToken)), [
        option,
        expected,
      ]);
  });

  it("are not seen in ordinary settings", () => {
    const args = [
      "--no-auth",
      "/data",
      "--max-tokens",
      "100",
      "--author",
      "Ada",
      "-u",
      "1000:1000",
      "auth-server:latest",
      "http://auth:8080/a@b",
      "${URL:-http://h:1}",
      "ssh://git@h/r",
      "--token",
      "${T}",
    ];
    const translation = new Translation("t", holdsToken);
    assert.deepEqual([safeArguments(args, "s", PLACE, translation), translation.report], [args, []]);
  });

  it("leave a request, whose repeated parameters all stay", async () => {
    const http = { url: "https://a.example/x?tag=a&tag=b", headers: { "X-Id": TOKEN }, query: { n: [1, 2] } };
    const spec = { steps: [{ id: "get", kind: "APICall", http }] };
    const folder = await imported({
      "w.yaml": stringify({ kind: "Workflow", metadata: { name: "w" }, spec }),
    });
    const [step] = parse(folder.read("workflows/w.agent.yaml")).spec.steps;
    assert.deepEqual([step.http.query, step.http.headers], [{ tag: ["a", "b"], n: ["1", "2"] }, undefined]);
    assert.deepEqual(parse(folder.read("connections.agent.yaml")).spec.headers, { "X-Id": "${GET_TOKEN}" });
  });
});
