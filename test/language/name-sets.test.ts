import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ALL, intersection, NameSets, union } from "../../language/graph/name-sets.ts";

describe("sets of names", () => {
  it("agree with plain sets, at every height of the tree", () => {
    const picks = fc.array(fc.nat(300), { maxLength: 80, size: "max" });
    const sizes = fc.oneof(fc.constantFrom(0, 29, 30, 31, 60, 61, 120, 121), fc.nat(300));
    const property = fc.property(sizes, picks, picks, (size, first, second) => {
      const names = Array.from({ length: size }, (_, index) => String(index));
      const sets = new NameSets(names);
      const [one, other] = [sets.of(first.map(String)), sets.of(second.map(String))];
      const listed = (set) => [...names, "unknown"].filter((name) => sets.has(set, name));
      const both = union(one, other);
      assert.deepEqual(
        listed(both),
        names.filter((_, at) => first.includes(at) || second.includes(at)),
      );
      assert.deepEqual(
        listed(intersection(one, other)),
        names.filter((_, at) => first.includes(at) && second.includes(at)),
      );
      assert.deepEqual(listed(union(one, ALL)), names);
      assert.deepEqual(listed(intersection(ALL, one)), listed(one));
      // The data flow stops by this.
      assert.equal(union(both, other), both);
    });
    return fc.assert(property, { seed: 7, numRuns: 200 });
  });
});
