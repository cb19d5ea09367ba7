import assert from "node:assert/strict";
import * as fc from "fast-check";
import JSZip from "jszip";
import { documentText, MOST_DOCUMENT_BYTES } from "../../runner/documents/to-text.ts";
import { splitText } from "../../runner/knowledge/chunks.ts";
import { docxOf, pdfOf } from "../support/documents.ts";

describe("a document as text", () => {
  it("is read from each format", async () => {
    const html = "<script>hidden()</script><h1>Caf&eacute;</h1><p>Open</p>";
    assert.equal(await documentText("a.md", Buffer.from("\ufeff# Café\r\n\r\nOpen")), "# Café\n\nOpen");
    assert.equal(await documentText("a.html", Buffer.from(html)), "Café\n\nOpen");
    assert.equal(await documentText("a.PDF", pdfOf(["Cafe", "Open"])), "Cafe\n\nOpen");
    assert.equal(await documentText("a.docx", await docxOf(["Café", "Open"])), "Café\n\nOpen");
  });

  it("of HTML keeps its lists, but does not grow with their nesting", async () => {
    const read = (html) => documentText("a.html", Buffer.from(html));
    assert.equal(await read("<ol><li>a<ul><li>b</ul><li>c</ol>"), " 1. a\n    * b\n 2. c");
    assert.equal(await read(`${"<blockquote>".repeat(60)}<ul><li>a<li>b`), "> > > > > a\n> > > > > b");
  });

  it("of a DOCX has its breaks, tabs and footnotes, and nothing that was deleted or is said twice", async () => {
    const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
    const body = `<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>${run("Tom &amp;")}<w:br/>${run("Jerry")}<w:tab/>
      <w:moveFrom>${run("moved")}</w:moveFrom><w:del><w:r><w:delText>gone</w:delText></w:r></w:del>
      <mc:AlternateContent><mc:Choice>${run("🎉")}</mc:Choice><mc:Fallback>${run("🎉")}</mc:Fallback></mc:AlternateContent></w:p>`;
    const bytes = await new JSZip()
      .file(
        "_rels/.rels",
        '<Relationships><Relationship Type="x/officeDocument" Target="/word/document2.xml"/></Relationships>',
      )
      .file("word/document2.xml", `<w:document><w:body>${body}</w:body></w:document>`)
      .file("word/footnotes.xml", `<w:footnotes><w:p>${run("A note.")}</w:p></w:footnotes>`)
      .generateAsync({ type: "nodebuffer" });
    assert.equal(await documentText("a.docx", bytes), "Tom &\nJerry\t🎉\n\nA note.");
  });

  for (const [name, bytes, reason] of [
    ["cut.pdf", () => pdfOf(["x"]).subarray(0, 40), /damaged/],
    ["locked.pdf", () => pdfOf(["x"], { encrypted: true }), /encrypted/],
    ["scan.pdf", () => pdfOf([""]), /OCR/],
    ["cut.docx", () => Buffer.from("PK"), /damaged/],
    ["deep.docx", () => docxOf(["<w:r>".repeat(300)]), /damaged/],
    ["bomb.docx", () => docxOf(["x".repeat(51 * 1024 * 1024)]), /unpacks to more than 50 MB/],
    ["latin.txt", () => Buffer.from("café", "latin1"), /not UTF-8/],
    ["wide.txt", () => Buffer.from("cafe", "utf16le"), /not UTF-8/],
    ["huge.txt", () => Buffer.alloc(MOST_DOCUMENT_BYTES + 1, "x"), /larger than 25 MB/],
  ]) {
    it(`is refused by name for ${name}`, async () => {
      await assert.rejects(documentText(name, await bytes()), ({ message }) => {
        assert.match(message, reason);
        return message.startsWith(`"${name}" cannot be read.`);
      });
    });
  }
});

describe("splitting", () => {
  const split = (text, size, overlap = 0) => splitText(text, { size, overlap });

  it("cuts before a heading rather than after it, and between sentences rather than in one", () => {
    assert.deepEqual(split("# One\n\nFirst part.\n\n# Two\n\nSecond part.", 32), [
      "# One\n\nFirst part.",
      "# Two\n\nSecond part.",
    ]);
    assert.deepEqual(split("It rained all day. We stayed at home.", 30), [
      "It rained all day.",
      "We stayed at home.",
    ]);
    assert.deepEqual(split("今天下了一天的雨。我们都待在家里。", 12), [
      "今天下了一天的雨。",
      "我们都待在家里。",
    ]);
  });

  it("overlaps by whole words", () => {
    assert.deepEqual(split("one two three four five six", 16, 6), [
      "one two three",
      "three four five",
      "five six",
    ]);
  });

  it("keeps every character, whole, in chunks that fit", async () => {
    const texts = fc.string({
      unit: fc.constantFrom("a", "bc", " ", "\n", "\n\n# ", ". ", "😀", "語"),
      maxLength: 300,
      size: "max",
    });
    await fc.assert(
      fc.property(texts, fc.integer({ min: 10, max: 60 }), fc.nat(30), (text, size, overlap) => {
        assert.equal(split(text, size).join("").replaceAll(/\s/g, ""), text.replaceAll(/\s/g, ""));
        for (const chunk of split(text, size, Math.min(overlap, size >> 1)))
          assert.ok(chunk.length > 0 && chunk.length <= size && chunk.isWellFormed(), chunk);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});
