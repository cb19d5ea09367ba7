const OPENING = /^\s*<think(?:ing)?>/;
const CLOSING = /<\/think(?:ing)?>\s*/;
/** Some chat templates put the opening tag in the prompt. A tag inside a sentence or a JSON string is just text. */
const LONE_CLOSING = /^<\/think(?:ing)?>\s*|<\/think(?:ing)?>(?:[ \t]*\r?\n\s*|(?=\{"))/m;

/** A reply without the reasoning that some models write before it. */
export function withoutReasoning(text: string): string {
  const isOpened = OPENING.test(text);
  const closing = (isOpened ? CLOSING : LONE_CLOSING).exec(text);
  if (!closing) return isOpened ? "" : text;
  return !isOpened && /<think(?:ing)?>/.test(text.slice(0, closing.index))
    ? text
    : text.slice(closing.index + closing[0].length);
}

/** Passes a stream on, without the reasoning that it starts with. */
export function hidingReasoning(emit: (piece: string) => void): (piece: string) => void {
  let held: string | undefined = "";
  let isReasoning = false;
  return (piece) => {
    if (held === undefined) return emit(piece);
    held += piece;
    isReasoning ||= OPENING.test(held);
    const closing = isReasoning ? CLOSING.exec(held) : undefined;
    if (isReasoning && !closing) held = held.slice(-"</thinking>".length);
    else if (isReasoning || !"<thinking>".startsWith(held.trimStart())) {
      const answer = closing ? held.slice(closing.index + closing[0].length) : held;
      held = undefined;
      if (answer !== "") emit(answer);
    }
  };
}
