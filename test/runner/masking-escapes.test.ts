import assert from "node:assert/strict";
import { fitsMasked, maskedResponse } from "../../runner/recording/masking.ts";
import { Masker } from "../../runner/secrets/mask.ts";

describe("a credential that a server sends back", () => {
  const masker = new Masker(["ab/cd+ef é="]);
  const spellings = [
    String.raw`ab\/cd+ef \u00e9=`,
    String.raw`ab\\/cd\\u002Bef é=`,
    "ab%2fcd%2bef+%c3%a9%3d",
    "ab/cd%2Bef%20%C3%A9%3D",
    "ab%252Fcd%252Bef%2520%25C3%25A9%253D",
    "ab&#x2F;cd&#43;ef é=",
  ];

  for (const spelling of spellings)
    it(`is hidden as ${spelling}`, () => {
      const text = `a ${spelling} z`;
      assert.equal(masker.text(text), "a [masked] z");
      assert.ok(masker.findsIn(JSON.stringify({ text })));
      let streamed = "";
      const stream = masker.stream((piece) => {
        streamed += piece;
      });
      for (const character of text) stream.write(character);
      stream.end();
      assert.equal(streamed, "a [masked] z");
    });

  it("is hidden inside base64, wherever it starts and in either alphabet", () => {
    for (const alphabet of ["base64", "base64url"])
      for (const before of ["", "a:", "me:", "user:"]) {
        const text = Buffer.from(`${before}ab/cd+ef é=?>`).toString(alphabet);
        const masked = masker.text(text);
        assert.match(masked, /^[\w+/-]{0,7}\[masked\][\w+/=-]{0,6}$/);
        assert.ok(masker.findsIn(JSON.stringify(text)));
        let streamed = "";
        const stream = masker.stream((piece) => (streamed += piece));
        for (const character of text) stream.write(character);
        stream.end();
        assert.equal(streamed, masked);
      }
  });

  it("is told from text that is only like it", () => {
    assert.equal(masker.findsIn(JSON.stringify("ab/cd-ef é=")), false);
  });

  it("does not hold up a stream of compact JSON that has an address in it", () => {
    let streamed = "";
    const stream = masker.stream((piece) => {
      streamed += piece;
    });
    for (const character of '["https://me:hunter@a.example/b",1,2,') stream.write(character);
    assert.equal(streamed, '["https://me:[masked]@a.example/b",1,2,');
  });

  it("leaves the rest of a recorded JSON text as it was", () => {
    const answer = (password, note) =>
      `{\n  "id": 12345678901234567890,\n  "password": "${password}",\n  "list": [1.0, "x\\/y ${note}"]\n}`;
    assert.equal(maskedResponse(answer("abc", spellings[0]), masker), answer("[masked]", "[masked]"));
  });

  it("does not make a recording stale when it is too short to be masked in the next request", () => {
    assert.ok(fitsMasked({ url: "/items?page=p2" }, { url: "/items?page=[masked]" }));
    assert.ok(!fitsMasked({ url: "/items?page=p2" }, { url: "/orders?page=[masked]" }));
  });
});
