/** A template that renders to exactly this text. */
export function literally(text: string): string {
  return text.replaceAll(/\{[{%]+/g, (opening) => `{{ "${opening}" }}`);
}
