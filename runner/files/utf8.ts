export function utf8Text(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error('It is not UTF-8 text. Save it with that encoding; Excel calls it "CSV UTF-8".');
  }
}
