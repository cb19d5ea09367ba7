import assert from "node:assert/strict";
import { compileCondition } from "../../language/templates/condition.ts";
import { conditionHolds, renderValue } from "../../language/templates/render.ts";
import { compileTemplate } from "../../language/templates/template.ts";

const VALUES = {
  n: 5,
  text: "12",
  word: "Hello",
  zero: 0,
  no: false,
  nothing: null,
  blank_text: "",
  list: [1, 2],
  object: { a: 1 },
  rows: [{ n: 1 }, { n: 9 }],
  braces: "{{ n }}",
  previous: "Please REFUND order 42",
  steps: { a: "A" },
};
const names = {
  get: (name) => (Object.hasOwn(VALUES, name) ? VALUES[name] : undefined),
  step: (id) => VALUES.steps[id],
};

describe("a template", () => {
  for (const [source, expected] of [
    ["{{ n }}", 5],
    ["{{ list }}", [1, 2]],
    ["{{ nothing }}", null],
    ["{{ nil }}", null],
    ["<{{ object }}|{{ list }}|{{ nothing }}>", '<{"a":1}|[1,2]|>'],
    ['{{ rows | join: " " }}', '{"n":1} {"n":9}'],
    ['{{ "is " | append: object }}', 'is {"a":1}'],
    ["{% capture c %}{{ object }}{% endcapture %}{{ c }}", '{"a":1}'],
    ["<{{ braces }}>", "<{{ n }}>"],
    ["{% raw %}{{ n }}{% endraw %}", "{{ n }}"],
    ["{{ zero | default: 1 }}", 0],
    ["{{ no | default: true }}", false],
    ['{{ blank_text | default: "d" }}', "d"],
    ['{{ unset.deep | upcase | default: "d" }}', "d"],
    ["{{ steps.a | default: steps.b }}", "A"],
    ['{{ steps.b | default: steps.c | default: "d" }}', "d"],
    ["{% if unset %}{{ unset }}{% else %}none{% endif %}", "none"],
    ["{% if unset and unset > 3 %}big{% endif %}", ""],
    ["{% for row in rows %}{{ forloop.index }}:{{ row.n }} {% endfor %}", "1:1 2:9 "],
    ['{{ rows | where_exp: "row", "row.n > n" }}', [{ n: 9 }]],
    ["{{ text | plus: 1 }}", 13],
    ['{{ "2024-03-01 23:30" | date: "%d %H:%M" }}', "01 23:30"],
    ['{{ "2024-03-01T23:30:00-02:00" | date: "%d %H:%M" }}', "02 01:30"],
    ['{{ "March 1, 2024" | date: "%F" }}', "2024-03-01"],
    [{ a: ["{{ n }}", "x{{ n }}", 7] }, { a: [5, "x5", 7] }],
  ]) {
    it(`renders ${JSON.stringify(source)}`, () => assert.deepEqual(renderValue(source, names), expected));
  }

  for (const [source, words] of [
    ["{{ unset }}", /"unset" is not set/],
    ["a {{ object.b }}", /"object.b" is not set/],
    ["{{ object.constructor }}", /is not set/],
    ["{{ steps.b | default: steps.c }}", /"steps.c" is not set/],
    ["{{ word | plus: 1 }}", /needs a number, but got "Hello"/],
    ["{{ n | divided_by: 0 }}", /zero/],
    ["{% for i in (1..1000000000) %}x{% endfor %}", /limit/],
  ]) {
    it(`fails on ${source}`, () => assert.throws(() => renderValue(source, names), words));
  }

  for (const [source, marked] of [
    ['{% include "/etc/passwd" %}', "include"],
    ["{% echo n %}", "echo"],
    ["{{ n | upcse }}", "upcse"],
    ["{{ n, word }}", ","],
    ["a {{ n", "{{"],
    ["{% if a %}{% elsif n > %}{% endif %}", ">"],
    ['{{ rows | where_exp: "row", word }}', "where_exp"],
  ]) {
    it(`is refused for ${source}`, () => {
      const { start, end } = compileTemplate(source).fault.within;
      assert.equal(source.slice(start, end), marked);
    });
  }
});

describe("a condition", () => {
  for (const [source, expected] of [
    ['n > 3 and word == "Hello"', true],
    ["(n > 9 and no) or n == 5", true],
    ["n > 9 and (no or n == 5)", false],
    ["(not no) and not n > 9", true],
    ['text > 9 and text == 12 and text > "9"', true],
    ['"2024-01-02" < "2024-01-10"', true],
    ["(list | size) == 2 and list contains 2 and object contains 'a'", true],
    ["unset != nil and unset > 3", false],
    ["nothing == nil and blank_text == empty and zero != nil", true],
    [String.raw`previous matches "order \d+$"`, true],
    [String.raw`previous matches "order \\d+$"`, true],
    ["{{ n > 3 }}", true],
    ["zero == nil or word == empty or word == blank or list == empty", false],
    ["contains: refund", true],
    ["not_contains: Refund", false],
    ["equals: please refund order 42", true],
    ["matches: refund", false],
    [String.raw`matches: \d\d`, true],
    ["longer_than: 21", true],
    ["longer_than: 22", false],
    ["empty", false],
    ["not_empty", true],
  ]) {
    it(`${source} is ${expected}`, () => assert.equal(conditionHolds(source, names), expected));
  }

  for (const source of ["word > 3", "nothing < 3", "list >= 1", "unset == 1"]) {
    it(`fails on ${source}`, () =>
      assert.throws(() => conditionHolds(source, names), /cannot be ordered|is not set/));
  }

  for (const [source, marked, words] of [
    ["a and b or c", "or", /parentheses/],
    ["n >", ">", /missing after/],
    ["a - b > 50", "-", /minus/],
    ["a + b > 50", "+", /no arithmetic/],
    ["a = 1", "=", /==/],
    ["a && b", "&&", /"and"/],
    ["a || b", "||", /"or"/],
    ["1 < n < 9", "<", /chained/],
    ["a == b | downcase", "downcase", /whole comparison/],
    ['tier == "gold', '"gold', /never closed/],
    ["{{ n }} > 3", "{{", /without braces/],
    ["contain: x", "contain", /"contains"/],
    ["matches: (?<=a)b", "(?<=a)b", /RE2/],
  ]) {
    it(`is refused for ${source}`, () => {
      const { within, message } = compileCondition(source).fault;
      assert.equal(source.slice(within.start, within.end), marked);
      assert.match(message, words);
    });
  }

  it("runs a hostile pattern in linear time", () => {
    assert.equal(conditionHolds("matches: ^(a+)+$", { get: () => `${"a".repeat(100_000)}!` }), false);
  });
});
