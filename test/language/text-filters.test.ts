import assert from "node:assert/strict";
import * as fc from "fast-check";
import { renderValue } from "../../language/templates/render.ts";

const FAMILY = "👨‍👩‍👧";
const filtered = (text, filter) => renderValue(`{{ text | ${filter} }}`, { get: () => text });

describe("text filters", () => {
  for (const [text, filter, expected] of [
    ["Ärger im Büro 7", "swapcase", "äRGER IM bÜRO 7"],
    ["one two\nthree", "number_of_words", 3],
    ["**bold**", 'strip: "*"', "bold"],
    ["😀b", 'insert: 1, "-"', "😀-b"],
    ["1234", 'insert: -2, "."', "12.34"],
    ["ab", 'insert: 9, "!"', "ab!"],
    ["😀a😀", "size", 3],
    [`${FAMILY}a`, "first", FAMILY],
    ["a🇳🇴", "last", "🇳🇴"],
    ["𐐨𐐀", "capitalize", "𐐀𐐨"],
    ["abcdefgh", "truncate: 6", "abc..."],
    ["😀😀😀", "truncate: 3", "😀😀😀"],
    [`ab${FAMILY}cd`, 'truncate: 4, ""', "ab"],
    [{ a: 12345 }, 'truncate: 6, ""', '{"a":1'],
    ["a😀bc", "slice: -3, 2", "😀b"],
    [[1, 2, 3], "slice: 1, 2", [2, 3]],
    [[1, 2, 3], "last", 3],
    ['{"id": 12345678901234567890, "n": [1]}', "parse_json", { id: "12345678901234567890", n: [1] }],
    [{ a: 1 }, "parse_json", { a: 1 }],
  ])
    it(`${JSON.stringify(text)} | ${filter}`, () => assert.deepEqual(filtered(text, filter), expected));

  it("say what they cannot use", () => {
    assert.throws(() => filtered("{oops", "parse_json"), /"parse_json" needs JSON, but got "\{oops"/);
    assert.throws(() => filtered("ab", 'insert: "x", 1'), /"insert" needs a number/);
  });

  it("cut only between whole characters, and lose none", () => {
    const characters = fc.array(fc.constantFrom("a", "😀", FAMILY, "🇳🇴", "e\u0301", "👍🏽"));
    return fc.assert(
      fc.property(characters, fc.nat(30), (parts, length) => {
        const text = parts.join("");
        const starts = Array.from({ length: parts.length + 1 }, (_, count) => parts.slice(0, count).join(""));
        const short = filtered(text, `truncate: ${length}, ""`);
        assert.equal(
          short,
          starts.findLast((start) => Array.from(start).length <= length),
        );
        const head = filtered(text, `slice: 0, ${length}`);
        assert.ok(starts.includes(head));
        assert.equal(head + filtered(text, `slice: ${length}, 1000`), text);
      }),
    );
  });
});
