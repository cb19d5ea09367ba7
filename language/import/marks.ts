import { UserError } from "../problems.ts";
import type { Field } from "./field.ts";
import { fieldsIn } from "./source.ts";

/** Whether a document of the text passes the test. `ifBroken` decides for a text that does not parse. */
export function holdsDocument(text: string, test: (root: Field) => boolean, ifBroken: boolean): boolean {
  try {
    return fieldsIn("", text).some(test);
  } catch (error) {
    if (error instanceof UserError) return ifBroken;
    throw error;
  }
}
