import { convert, type DomNode, type FormatCallback } from "html-to-text";

/** The parser's time grows with the square of the nesting, which the number of tags bounds. */
export const MOST_TAGS = 50_000;

/** Each of these puts a prefix on all its lines, so nesting them multiplies a text. */
const INDENTING = new Map(
  Object.entries({ blockquote: "blockquote", ul: "unorderedList", ol: "orderedList" }),
);
const MOST_INDENTS = 5;

const indenting: FormatCallback = (element, walk, builder, options) => {
  let indents = 0;
  for (let node: DomNode | undefined = element; node; node = node.parent)
    if (INDENTING.has(node.name ?? "")) indents++;
  const format = indents > MOST_INDENTS ? "block" : (INDENTING.get(element.name ?? "") as string);
  builder.options.formatters?.[format]?.(element, walk, builder, options);
};

export interface Excerpt {
  text: string;
  isCut: boolean;
}

/** The text that a reader of the HTML would see. */
export function readable(html: Excerpt): Excerpt {
  const pieces = html.text.split("<", MOST_TAGS + 1);
  const text = convert(pieces.join("<"), {
    wordwrap: false,
    limits: { maxDepth: 200 },
    formatters: { indenting },
    selectors: [
      ...Array.from(INDENTING.keys(), (selector) => ({ selector, format: "indenting" })),
      // For the items of a list that is too deep to be written as one.
      { selector: "li", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...["img", "svg", "nav", "noscript", "template"].map((selector) => ({ selector, format: "skip" })),
      ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({
        selector,
        options: { uppercase: false },
      })),
      { selector: "a", options: { hideLinkHrefIfSameAsText: true } },
      // Cells would otherwise run into one another.
      { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " | " } })),
    ],
  });
  return { text, isCut: html.isCut || pieces.length > MOST_TAGS };
}
