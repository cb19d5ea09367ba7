import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readTable } from "../../language/read-table.ts";
import { writeTable } from "../../runner/files/write-table.ts";

const ROWS = [
  { zip: "007", name: "Ann, B", price: "1.10" },
  { zip: "010", name: "", price: "2" },
];

describe("reading a table", () => {
  const same = {
    "a clean file": 'zip,name,price\n007,"Ann, B",1.10\n010,,2\n',
    "mixed line ends": 'zip,name,price\r\n007,"Ann, B",1.10\n010,,2\r',
    semicolons: "zip;name;price\n007;Ann, B;1.10\n010;;2",
    tabs: "zip\tname\tprice\n007\tAnn, B\t1.10\n010\t\t2\n",
    "empty rows and columns": '\n,,,,\n,zip,name,price,\n\n,007,"Ann, B",1.10,\n , ,,,\n,010,,2,\n\n',
    "a declared separator": "sep=|\nzip|name|price\n007|Ann, B|1.10\n010||2\n",
    "spaces around cells": 'zip, name , price\n007, "Ann, B", 1.10\n010, , 2\n',
  };
  for (const [form, text] of Object.entries(same))
    it(`takes ${form}`, () => assert.deepEqual(readTable(text).rows, ROWS));

  it("names a title, and passes over it when told to", () => {
    for (const title of ["Orders, all\n\n", "Orders;;\n;;\n"]) {
      const text = title + same.semicolons;
      assert.throws(() => readTable(text), /"header_line", probably to 3/);
      assert.deepEqual(readTable(text, { headerLine: 3 }).rows, ROWS);
    }
  });

  it("takes one column, a numbered first column, and nothing", () => {
    assert.deepEqual(readTable("note\na; b\nc\n").rows, [{ note: "a; b" }, { note: "c" }]);
    assert.deepEqual(readTable(',size\n0,5" disk\n').rows, [{ column_1: "0", size: '5" disk' }]);
    assert.deepEqual([readTable("").rows, readTable("a;b\n").rows], [[], []]);
  });

  it("refuses more than a million rows, without reading on", () =>
    assert.throws(() => readTable(`n\n${"1\n".repeat(1_000_002)}"unclosed`), /more than 1,000,000 rows/));

  const faults = {
    "a,b;c\n1,2;3\n": /could be what separates/,
    "a,a\n1,2\n": /named "a"/,
    "a,b\n1,2\nTotal\n": /Line 3 has 1 of the 2 cells/,
    "a,b\n1,2\n1,2,3\n": /Line 3 has a value in column 3/,
    "a,b\n1,2\na,b\n": /Line 3 repeats the header/,
    'a;b\n1;2\n3;"4\n': /Quote Not Closed.*line 3/,
  };
  for (const [text, fault] of Object.entries(faults))
    it(`refuses ${JSON.stringify(text)}`, () => assert.throws(() => readTable(text), fault));

  it("reads back what was written", () => {
    const cell = fc.string({ unit: fc.constantFrom(..."a0é,;|\"\n '".split("")) });
    const rows = fc.array(fc.record({ id: fc.constant("1"), a: cell, b: cell }, { noNullPrototype: true }), {
      minLength: 1,
    });
    return fc.assert(
      fc.property(rows, fc.constantFrom(",", ";", "\t", "|"), (written, delimiter) => {
        assert.deepEqual(readTable(writeTable(written, { delimiter }, "")).rows, written);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
