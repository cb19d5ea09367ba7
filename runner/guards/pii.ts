import { isIP } from "node:net";
import { PII_KINDS, type PiiKind } from "../../language/pii-kinds.ts";
import { MASK, maskShapes } from "../../protocol/token-shapes.ts";

interface Detector {
  /** Each starts at a boundary and has bounded repeats, so a search takes linear time. */
  pattern: RegExp;
  /** A checksum or a format, to tell the real thing from an order number. */
  confirm?(found: string): boolean;
}

function digitsOf(text: string): number[] {
  return Array.from(text.matchAll(/\d/g), ([digit]) => Number(digit));
}

function passesLuhn(found: string): boolean {
  const weighted = digitsOf(found)
    .reverse()
    .map((digit, index) => (index % 2 === 0 ? digit : digit * 2 - (digit > 4 ? 9 : 0)));
  return weighted.reduce((sum, digit) => sum + digit, 0) % 10 === 0;
}

function passesMod97(found: string): boolean {
  const compact = found.replaceAll(" ", "");
  return (
    BigInt(
      (compact.slice(4) + compact.slice(0, 4)).replaceAll(/[A-Z]/gi, (letter) =>
        String(Number.parseInt(letter, 36)),
      ),
    ) %
      97n ===
    1n
  );
}

/** In the order that they are tried: a card's number would also pass for a phone's. */
const DETECTORS: Record<Exclude<PiiKind, "credential">, Detector> = {
  email: {
    pattern: /(?<![\p{L}\p{N}._%+-])[\p{L}\p{N}._%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/gu,
  },
  iban: {
    pattern: /\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)\b/g,
    confirm: passesMod97,
  },
  credit_card: {
    pattern: /(?<![\d-])[2-6]\d{3}(?:\d{9,15}|([ -])\d{4}\1\d{4}\1\d{4}|([ -])\d{6}\2\d{4,5})(?!\d)/g,
    confirm: passesLuhn,
  },
  ssn: { pattern: /(?<![\d-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\d-])/g },
  ip: {
    pattern:
      /(?<![\w.:])(?:\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)|[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}(?![\w:]))/gi,
    confirm: (found) => isIP(found) !== 0 && /\d/.test(found),
  },
  phone: {
    pattern:
      /(?<![\w+.-])(?:\+\d[\d ().-]{6,18}\d|\(\d{2,5}\) ?\d{3,4}[ .-]?\d{3,4}|\d{3}([ .-])\d{3}\1\d{4}|0\d{1,4}(?:[ .-]\d{2,8}){1,4})(?![\w-])/g,
    confirm: (found) => digitsOf(found).length >= 9 && digitsOf(found).length <= 15,
  },
};

function maskKind(text: string, kind: PiiKind): string {
  if (kind === "credential") return maskShapes(text).replaceAll(MASK, "[credential]");
  const detector = DETECTORS[kind];
  return text.replace(detector.pattern, (found) =>
    (detector.confirm?.(found) ?? true) ? `[${kind}]` : found,
  );
}

function inOrder(kinds: true | readonly PiiKind[]): PiiKind[] {
  const order = ["credential", ...Object.keys(DETECTORS)] as PiiKind[];
  return order.filter((kind) => (kinds === true ? PII_KINDS : kinds).includes(kind));
}

/** Puts the kind's name in place of each finding, as in `[email]`. `found` is told the kinds. */
export function maskPii(text: string, kinds: true | readonly PiiKind[], found?: Set<string>): string {
  return inOrder(kinds).reduce((rest, kind) => {
    const masked = maskKind(rest, kind);
    if (masked !== rest) found?.add(kind);
    return masked;
  }, text);
}
