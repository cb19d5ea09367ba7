/**
 * What a text becomes inside longer base64, in both alphabets. That depends on how many bytes come before it, and
 * the characters at each end also hold bits of its neighbours, so they are left off.
 */
export function base64FormsOf(text: string): string[] {
  const bytes = Buffer.from(text);
  return [0, 1, 2].flatMap((before) => {
    const shifted = Buffer.concat([Buffer.alloc(before), bytes]);
    const [start, end] = [Math.ceil((before * 4) / 3), Math.floor((shifted.length * 4) / 3)];
    return (["base64", "base64url"] as const).map((alphabet) => shifted.toString(alphabet).slice(start, end));
  });
}
