import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: false, breaks: true });
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;

// A `command:` or `vscode:` link would let a model's words act in the editor.
markdown.validateLink = (address) => /^(?:https?:\/\/|mailto:)/i.test(address);

const linkTo = (address: string): string =>
  `<a href="${escapeHtml(address)}" title="${escapeHtml(address)}">`;

// The tooltip always tells where a link leads.
rules.link_open = (tokens, index) => linkTo(String(tokens[index]?.attrGet("href")));

// Fetching an image would tell its server whatever the model put in the address.
rules.image = (tokens, index) => {
  const image = tokens[index];
  return `${linkTo(String(image?.attrGet("src")))}Image: ${escapeHtml(image?.content || "no description")}</a>`;
};

// The page's policy forbids `style` attributes.
for (const cell of ["th", "td"]) {
  rules[`${cell}_open`] = (tokens, index) => {
    const side = /center|right/.exec(String(tokens[index]?.attrGet("style")))?.[0] ?? "left";
    return `<${cell} align="${side}">`;
  };
}

/** HTML that runs nothing and fetches nothing, whatever the text. HTML in the text shows as text. */
export function renderMarkdown(text: string): string {
  return markdown.render(text);
}
