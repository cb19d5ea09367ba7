import { convert } from "html-to-text";

/** The parser's time grows with the square of the nesting, which the number of tags bounds. */
export const MOST_TAGS = 50_000;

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
    selectors: [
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
