import { checkProblems } from "./check.ts";

const workflowOf = (steps) => `
      { kind: Connection, metadata: { name: db }, spec: { type: sql, file: shop.db } }
      ---
      kind: ModelDefinition
      metadata: { name: tickets }
      spec: { fields: [{ name: title, type: string, required: true }, { name: hours, type: integer }] }
      ---
      kind: Workflow
      metadata: { name: main }
      spec:
        steps:${steps}`;

describe("data steps", () => {
  it("finds a value where SQL takes no parameter", () =>
    checkProblems(
      workflowOf(`
        - id: a
          kind: SQL
          sql:
            connection: db
            query: |
              SELECT * FROM {{ t }} -- {{ c }}
      #                     ^^^^^^^ unbound-value: a table
      #                                ^^^^^^^ unbound-value: comment
              WHERE a LIKE '%{{ q }}%' AND x.{{ f }} = 1
      #                      ^^^^^^^ unbound-value: no quotes
      #                                      ^^^^^^^ unbound-value: a column
              ORDER BY a DESC, {{ o }}
      #                        ^^^^^^^ unbound-value: a column
        - { id: b, kind: SQL, sql: { connection: db, query: "{{ q }}" } }
      #                                                      ^^^^^^^ unbound-value: piece of SQL
      `),
    ));

  it("is quiet where some database takes one", () =>
    checkProblems(
      workflowOf(`
        - id: a
          kind: SQL
          sql:
            connection: db
            query: |
              SELECT extract(year FROM {{ d }}), ARRAY[{{ n }}], j #> {{ p }}, 'it''s' -- don't
              FROM {% if old %}archive{% else %}orders{% endif %}
              WHERE a IS DISTINCT FROM {{ v }} AND b LIKE {{ b | append: '%' }} ESCAPE '\\' AND c IN {{ c }}
              ORDER BY a LIMIT {{ n }}
      `),
    ));

  it("holds a ModelOp and its result to the table", () =>
    checkProblems(
      workflowOf(`
        - id: a
          kind: ModelOp
          record: { model: tickets, operation: create, payload: { titel: x, hours: many } }
      #                                                           ^^^^^ unknown-field: "title"
      #                                                                            ^^^^ invalid-value: whole number
        - { id: b, kind: ModelOp, record: { model: tickets, operation: create, payload: { hours: "{{ h }}" } } }
      #                                                                        ^^^^^^^ missing-key: "title"
        - { id: c, kind: ModelOp, record: { model: tickets, operation: list, record_id: x } }
      #                                                                      ^^^^^^^^^ unknown-key: "list" takes no
      #                                                                                 ^ invalid-value: UUID
        - { id: d, kind: Template, template: "{{ steps.a.id }} {{ steps.c.first.owner }}" }
      #                                                                         ^^^^^ unknown-field: "hours"
      `),
      ["titel", "title"],
    ));

  it("checks a table's fields", () =>
    checkProblems(`
      kind: ModelDefinition
      metadata: { name: t }
      spec:
        fields:
          - { name: id, type: integer }
      #             ^^ duplicate-name: primary_key
          - { name: a, type: enum }
      #                      ^^^^ missing-key: enum_values
          - { name: b, type: date, default: now }
      #                                     ^^^ invalid-value: a date
      `));

  it("checks paths, and the keys that go together", () =>
    checkProblems(
      workflowOf(`
        - { id: a, kind: FileRead, file: { path: ../x.csv } }
      #                                          ^^^^^^^^ invalid-value: no ".."
        - { id: b, kind: FileRead, file: { connection: db, path: x.json, delimiter: ";" } }
      #                                                ^^ unusable-resource: type storage
      #                                                                  ^^^^^^^^^ unknown-key: Only CSV
        - { id: c, kind: FileWrite, file: { path: "{{ name }}", content: x } }
      #                                            ^^^^^^^^^^ invalid-value: any file
        - { id: d, kind: FileWrite, file: { path: "out/{{ name }}.json", content: x, mode: append } }
      #                                                                                    ^^^^^^ invalid-value: jsonl
        - { id: e, kind: KV, kv: { operation: set, key: k } }
      #                      ^^ missing-key: "value"
      `),
    ));

  it("checks the addresses of databases and storage", () =>
    checkProblems(`
      { kind: Connection, metadata: { name: a }, spec: { type: sql, url: "jdbc:oracle:db" } }
      #                                                                   ^^^^^^^^^^^^^^ invalid-url: postgresql://
      ---
      { kind: Connection, metadata: { name: b }, spec: { type: sql, url: "mysql://a:b@db/c" } }
      #                                                                   ^^^^^^^^^^^^^^^^ literal-secret
      ---
      { kind: Connection, metadata: { name: c }, spec: { type: storage, folder: ../up } }
      #                                                                         ^^^^^ invalid-value: outside
      ---
      { kind: Connection, metadata: { name: d }, spec: { type: storage, container: c } }
      #                                                                 ^^^^^^^^^ missing-key: connection_string
      `));
});
