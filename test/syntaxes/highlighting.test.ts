import assert from "node:assert/strict";
import { before, describe, it } from "mocha";
import { loadTokenizer, type Token } from "./tokenize.ts";

describe("highlighting", () => {
  let tokenize: (source: string) => Token[];
  let tokenizePlainYaml: (source: string) => Token[];
  before(async function () {
    // The first run on a machine downloads the editor.
    this.timeout(600_000);
    tokenize = await loadTokenizer({ templates: true });
    tokenizePlainYaml = await loadTokenizer({ templates: false });
  });

  /** `expected` maps a token's text to the start of its innermost scope, which decides its colour. */
  function checkScopes(source: string, expected: Record<string, string>) {
    const tokens = tokenize(source);
    for (const [text, scope] of Object.entries(expected)) {
      const actual = tokens.find((token) => token.text === text)?.scopes.at(-1);
      assert.ok(actual?.startsWith(scope), `${text} is ${actual ?? "not a token"}, not ${scope}`);
    }
  }

  function checkPlainYaml(source: string) {
    assert.deepEqual(tokenize(source), tokenizePlainYaml(source));
  }

  it("colours YAML itself", () =>
    checkScopes("kind: Workflow\nmax_steps: 12", { kind: "entity.name.tag", 12: "constant.numeric" }));

  const scalars = {
    "a double-quoted string": 'prompt: "Hi {{ input }}"',
    "a single-quoted string": "prompt: 'Hi {{ input }}'",
    "a plain string": "prompt: Hi {{ input }} there",
    "a literal block": "prompt: |\n  It's\n  {{ input }}",
    "a folded block": "prompt: >-\n  Hi {{ input }}",
    "a flow mapping in a list": 'steps:\n  - http: { query: { q: "{{ input }}" } }',
    "a second document": 'kind: Tests\n---\nprompt: "{{ input }}"',
  };
  for (const [place, source] of Object.entries(scalars)) {
    it(`finds a template in ${place}`, () =>
      checkScopes(source, {
        "{{": "punctuation.definition.template-expression.begin",
        input: "variable.other.readwrite",
        "}}": "punctuation.definition.template-expression.end",
      }));
  }

  it("tells names, fields, filters, strings and numbers apart", () =>
    checkScopes(`a: "{{- steps.look-up.empty | default: '}}' | round: 2.5 -}}"`, {
      steps: "variable.other.readwrite",
      "look-up": "variable.other.property",
      empty: "variable.other.property",
      default: "support.function.filter",
      "'}}'": "string.quoted.liquid",
      2.5: "constant.numeric",
      "-}}": "punctuation.definition.template-expression.end",
    }));

  it("colours tags, operators and constants", () =>
    checkScopes("a: |\n  {% if order >= 50 and input != nil %}big{%- endif %}{% for i in (1..3) %}", {
      if: "keyword.control",
      order: "variable",
      ">=": "keyword.operator",
      and: "keyword.control",
      input: "variable",
      nil: "constant.language",
      big: "string.unquoted.block",
      endif: "keyword.control",
      in: "keyword.control",
      "..": "keyword.operator",
      3: "constant.numeric",
    }));

  it("reads quotes that YAML makes the author escape", () => {
    checkScopes(String.raw`a: "{{ x | default: \"it's\" }}"`, {
      [String.raw`\"it's\"`]: "string.quoted.liquid",
    });
    checkScopes("a: '{{ x | default: ''none'' }}'", { "''none''": "string.quoted.liquid" });
  });

  it("leaves raw text and Liquid comments uncoloured inside", () =>
    checkScopes("a: |\n  {% raw %}{{ x }}{% endraw %} {% # why %} {% comment %}{{ y }}{% endcomment %}", {
      raw: "keyword.control",
      "{{ x }}": "meta.template.raw",
      "{% # why %}": "comment",
      "{% comment %}{{ y }}{% endcomment %}": "comment",
    }));

  it("colours environment variables and their fallbacks", () =>
    checkScopes('api_key: ${KEY}\napi_base: "${BASE:-http://localhost:11434}/v1"', {
      KEY: "variable.other.constant",
      BASE: "variable.other.constant",
      ":-": "keyword.operator",
      "http://localhost:11434": "string.unquoted.fallback",
      "/v1": "string.quoted.double",
    }));

  it("sees no template in a comment", () => checkPlainYaml("# {{ input }}\na: b # ${KEY}"));
  it("sees no template where YAML reads a mapping", () => checkPlainYaml("prompt: {{ input }}"));

  const unclosed = [
    'a: "Hi {{ input"',
    "a: 'Hi {{ input'",
    "a: Hi {{ input",
    "a: |\n  Hi {{ input",
    'a: "{% if input"',
    `a: "{{ input | default: 'x }}"`,
    'a: { b: { c: "{{ input" }}',
    'a: "${KEY:-x"',
  ];
  for (const line of unclosed) {
    it(`keeps to YAML's colours in and after ${JSON.stringify(line)}`, () =>
      checkPlainYaml(`${line}\nnext: 12\nlast: "}} %}"`));
  }

  it("recovers on the next line when a template opens in one string and closes in another", () =>
    checkScopes('a: { b: "{% # why", c: "%}" }\nnext: 12', {
      next: "entity.name.tag",
      12: "constant.numeric",
    }));

  it("colours a whole template that follows an unclosed one", () =>
    checkScopes('a: "{{ broken {{ input }}"', { "{{ broken ": "string.quoted.double", input: "variable" }));
});
