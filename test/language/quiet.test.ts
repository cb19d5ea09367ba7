import assert from "node:assert/strict";
import * as fs from "node:fs/promises";
import { checkFile } from "../../language/project/check.ts";
import { loadProject } from "../../language/project/load.ts";
import { examples } from "../../scripts/support/folders.ts";
import { checkProblems } from "./check.ts";

describe("correct workflows stay quiet", () => {
  it("the examples", async () => {
    const project = await loadProject(fs, examples, {});
    assert.ok(project.files.size > 1);
    assert.deepEqual(
      [...project.files.values()].flatMap((file) => checkFile(file, project)),
      [],
    );
  });

  it("a choice that fans out, and meets again with a failure route", () =>
    checkProblems(`
      - id: sort
        agent: { prompt: "Return or query? {{ input }}", output: { format: signal } }
        routes: { return: [order, terms], query: answer }
      - id: order
        kind: APICall
        http: { connection: store, url: /orders, query: { q: "{{ input }}" } }
        routes: { default: review, error: review }
      - { id: terms, agent: { prompt: "Quote the terms for: {{ input }}" }, routes: { default: review } }
      - id: review
        kind: HumanInTheLoop
        human: { message: "Pay {{ steps.order.total | default: '?' }}? {{ steps.terms }} {{ steps.sort }}" }
        routes: { approved: answer, rejected: sorry }
      - { id: answer, agent: { prompt: "Reply to {{ input }}" }, routes: { default: END } }
      - { id: sorry, kind: Response, response: "No: {{ steps.review.comment }} {{ steps.terms }}" }
      ---
      kind: Connection
      metadata: { name: store }
      spec: { type: http, url: "https://store.example", headers: { Authorization: "Bearer \${IS_SET}" } }
      `));

  it("a diamond with one arm straight to the Join", () =>
    checkProblems(`
      - { id: fetch, agent: {}, routes: { default: [digest, both] } }
      - { id: digest, agent: {}, output_key: short, routes: { default: both } }
      - { id: both, kind: Join, join: { require: all } }
      - { id: reply, kind: Response, response: "{{ short }} {{ steps.both.fetch }} {{ previous.digest.size }}" }
      `));

  it("arms that each write the name, or each respond", () =>
    checkProblems(`
      - { id: pick, kind: Router, match: { field: tier }, routes: { gold: long, basic: short, default: sorry } }
      - { id: long, agent: {}, output_key: text, routes: { default: reply, error: short } }
      - { id: short, agent: {}, output_key: text, routes: { default: reply } }
      - { id: reply, kind: Response, response: "{{ text }}" }
      - { id: sorry, kind: Response, response: "No tier {{ steps.pick }}" }
      `));

  it("a loop whose last round is read once it is exhausted", () =>
    checkProblems(`
      - id: draft
        max_visits: 3
        agent: { prompt: "{% if steps.critic %}Mend {{ steps.draft }}: {{ steps.critic.why }}{% endif %}" }
        routes: { default: critic, exhausted: best }
      - id: critic
        agent:
          output:
            schema: { properties: { ok: { type: boolean }, why: { type: string } } }
            signal_from: ok
        routes: { true: done, false: draft }
      - { id: done, kind: Response, response: "{{ steps.draft }}" }
      - { id: best, kind: Response, response: "{{ steps.draft }}, but {{ steps.critic.why }}" }
      `));

  it("a retry by hand", () =>
    checkProblems(`
      - id: call
        kind: APICall
        max_visits: 3
        http: { url: "https://api.example/{{ id }}" }
        routes: { default: done, error: call, exhausted: failed }
      - { id: done, kind: Response, response: "{{ steps.call.anything[0].at.all }}" }
      - { id: failed, kind: Response, response: "{{ error.message }}", status: failed }
      `));

  it("a fan-out inside a loop, beside a branch outside it", () =>
    checkProblems(`
      - { id: begin, kind: Template, template: Hi, output_key: text, routes: { default: [write, log] } }
      - { id: log, agent: {}, routes: { default: reply } }
      - { id: write, agent: { prompt: "{{ text }}" }, output_key: text, routes: { default: [facts, style] } }
      - { id: facts, agent: {}, routes: { default: good } }
      - { id: style, agent: {}, routes: { default: good } }
      - { id: good, kind: Router, when: 'steps.facts == "ok" and steps.style == "ok"', routes: { true: reply, false: write } }
      - { id: reply, kind: Response, response: "{{ text }} {{ steps.facts }} {{ steps.log }}" }
      `));

  it("branches that cross", () =>
    checkProblems(`
      - { id: fork, kind: Join, routes: { default: [screen, assess] } }
      - { id: screen, kind: Router, when: empty, routes: { true: assess, false: report } }
      - { id: assess, kind: Router, when: empty, routes: { true: END, false: report } }
      - { id: report, kind: Response, response: "{{ steps.screen }}" }
      `));

  it("several starts, and on_error", () =>
    checkProblems(`
      kind: Workflow
      metadata: { name: flow }
      spec:
        start: [news, prices]
        on_error: alert
        steps:
          - { id: news, agent: {}, routes: { default: reply } }
          - { id: prices, agent: {}, routes: { default: reply } }
          - { id: reply, kind: Response, response: "{{ steps.news }} {{ steps.prices }}" }
          - { id: alert, kind: Template, template: "{{ error.step }} {{ steps.news | default: '' }}" }
          - { id: sorry, kind: Response, response: "{{ steps.alert }} {{ error.code }} {{ run.id }}" }
      `));

  it("templates with their own names, and text that only looks like code", () =>
    checkProblems(`
      kind: Workflow
      metadata: { name: flow }
      spec:
        input:
          type: object
          properties:
            lines: { type: array, items: { $ref: "#/$defs/line" } }
            extra: { type: object }
            note: { type: [string, "null"] }
          $defs: { line: { type: object, properties: { sku: { type: string }, price: { type: number } } } }
        steps:
          - id: ask
            agent:
              system: 'Reply as {"a": {"b": 1}}. Prices are in $ or \${CURRENCY}.'
              prompt: |
                {% assign total = 0 %}{% capture head %}Hi{% endcapture %}
                {%- for line in lines limit: 5 -%}
                  {{ forloop.index }}. {{ line.sku }}{% assign total = total | plus: line.price %}
                {%- else %}none{% endfor %}
                {{ head }} {{ total }} {{ lines.size }} {{ lines.first.sku }} {{ lines[-1].price }}
                {{ lines | where_exp: "row", "row.price > 1" | map: "sku" | join: ", " }}
                {% case note %}{% when "a", "b" %}x{% else %}y{% endcase %}{% for n in (1..3) %}{{ n }}{% endfor %}
                {% raw %}{{ not_a_name }}{% endraw %}{% comment %}{{ nor_this }}{% endcomment %}{% # or this %}
                {{ extra.whatever }} {{ input | json }} {{ "now" | date: "%Y" }} {{ history.last.content }}
      `));

  it("input fields that are short or common words, with no declared input", () =>
    checkProblems(`
      - id: ask
        agent:
          prompt: "{{ name }} {{ company }} {{ url }} {{ id }} {{ step }} {{ users }} {{ story }} {{ errors }} {{ sun }}"
          output: { format: json, map: { a: option_a, b: text_1 } }
      - { id: reply, kind: Response, response: "{{ option_a }} {{ option_b }} {{ text_2 }}" }
      `));

  it("agents and models that use every setting", () =>
    checkProblems(`
      - id: "rate"
        kind: "Agent"
        agent:
          model: "ollama/llama3"
          system: |
            You rate leads.
          prompt: |
            Lead: {{ name }}
            Give JSON: {"rating": 1-5, "labels": ["a"]}
          output:
            format: json
            map: { rating: lead_rating, labels: lead_labels }
            signal_from: rating
          retry:
            attempts: 3
            on: [parse_error, timeout, rate_limit, server_error]
            backoff: 2
          timeout: 30
      - id: "pitch"
        agent: { model: "relay", prompt: "{{ lead_rating }}", output: { format: text, map: { response: pitch } } }
      - { id: "last", agent: { model: "azure/our-deployment", output: { format: signal } } }
      #- models/relay.yaml
      kind: "AgentModel"
      version: "v1"
      metadata: { name: "relay" }
      spec: { provider: "litellm", model: "big", api_base: "\${IS_SET}", api_key: "\${IS_SET}", top_p: 1, timeout: 9 }
      `));
});
