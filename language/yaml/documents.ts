/** Writes whole documents as the YAML that a person would have written. */
import { Document, isPair, isScalar, visit, type YAMLMap, type YAMLSeq } from "yaml";

/** `compat` also quotes the words that older YAML readers take for booleans, such as `no`. */
const OPTIONS = { compat: "yaml-1.1", aliasDuplicateObjects: false };
const LONGEST_INLINE = 60;

/** A block would not keep every kind of white space, and control characters need an escape. */
function needsQuotes(text: string): boolean {
  return /(?!\n)[\p{Cc}\p{Zl}\p{Zp}\uFEFF]|^\s.*\n|^\n|\n\s+$/u.test(text);
}

function isBrief(collection: YAMLMap | YAMLSeq): boolean {
  const values = collection.items.map((item) => (isPair(item) ? item.value : item));
  const isWord = (value: unknown): boolean =>
    isScalar(value) && !value.comment && !/[\s{]/.test(String(value.value));
  return values.every(isWord) && JSON.stringify(collection).length <= LONGEST_INLINE;
}

/** Keys whose value is undefined are left out. */
export function yamlDocument(value: object): Document {
  return new Document(value, OPTIONS);
}

/** With `compact`, a short list or mapping of single words takes one line. */
export function toYaml(documents: Document[], compact = false): string {
  for (const document of documents) {
    visit(document, {
      Scalar(_key, scalar) {
        if (typeof scalar.value === "string" && needsQuotes(scalar.value)) scalar.type = "QUOTE_DOUBLE";
      },
      Collection(_key, collection, ancestors) {
        // The document's own keys, and those of its `spec`, stay one to a line.
        if (compact && ancestors.length > 3 && isBrief(collection)) collection.flow = true;
      },
    });
  }
  return documents
    .map((document) => document.toString({ lineWidth: 0, doubleQuotedMinMultiLineLength: Infinity }))
    .join("---\n");
}
