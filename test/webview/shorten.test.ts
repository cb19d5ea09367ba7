import assert from "node:assert/strict";
import { shortened } from "../../protocol/shorten.ts";

describe("shortened text", () => {
  it("keeps an emoji whole or leaves it out", () =>
    assert.deepEqual(
      [2, 3, 4].map((length) => shortened("a😀b", length)),
      ["a…", "a😀…", "a😀b"],
    ));
});
