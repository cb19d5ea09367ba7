import assert from "node:assert/strict";
import * as fc from "fast-check";
import { renderMarkdown } from "../../webview/playground/markdown.ts";

const SAFE_TAG =
  /^<(?:\/?(?:p|br|hr|em|strong|s|ul|ol|li|pre|code|blockquote|h\d|table|thead|tbody|tr|th|td|a)|a href="(?:(?:https?:\/\/|mailto:)[^"]*)?" title="[^"]*"|t[hd] align="\w+"|ol start="\d+"|code class="language-[^"]*")>$/i;

describe("a model's Markdown", () => {
  it("links to the web, with the real address as the tooltip", () => {
    assert.equal(
      renderMarkdown('[docs](https://a.example/x "https://b.example")'),
      '<p><a href="https://a.example/x" title="https://a.example/x">docs</a></p>\n',
    );
  });

  it("has only harmless tags and addresses, whatever the text", async () => {
    const pieces = [
      ["[", "![", "](", ")", "]", "<", ">", '"', "`", "```", "**", "\n", " ", "x", "&#x6a;", "[x]: "],
      ["https://a.example/", "javascript:alert(1)", "command:agentGraph.stop", "data:image/png;base64,AA"],
      ["<script>", "<img src=x onerror=y>", "![x](https://a.example/)", "[x](", "\n|a|\n|-:|\n"],
    ].flat();
    await fc.assert(
      fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 20 }), (parts) => {
        for (const tag of renderMarkdown(parts.join("")).match(/<[^>]*>?/g) ?? [])
          assert.match(tag, SAFE_TAG);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});
