/** Pieces of Liquid, for importers that translate another template language. */
import { literally } from "../templates/literally.ts";

/** A string literal. Quotes and braces are escaped by number, so none can end it or its tag. */
export function liquidString(text: string): string {
  const escaped = text.replaceAll(/["'{}\\\p{Cc}]/gu, (character) =>
    character === "\\" ? "\\\\" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `"${escaped}"`;
}

/** Text that a tag may follow: a last brace would become part of its opening. */
export function textBeforeTag(text: string): string {
  return literally(text).replace(/\{$/, '{{ "{" }}');
}
