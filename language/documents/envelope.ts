import * as z from "zod";

export const metadataFields = {
  name: z
    .string()
    .regex(/^[^/@\s](?:[^/@\n]*[^/@\s])?$/, 'A name cannot be empty, or hold "/" or "@".')
    .describe("What other documents call this one."),
  description: z.string().optional().describe("What it is for."),
};

export const metadata = z.strictObject(metadataFields).describe("The document's name and description.");

const shared = {
  version: z.literal("v1").optional().describe("The version of the language."),
  enabled: z.boolean().optional().describe("`false` keeps the document, but nothing may run or use it."),
};

export function envelope<Kind extends string, Fields extends z.ZodRawShape>(
  kind: Kind,
  help: string,
  fields: Fields,
): z.ZodObject<{ kind: z.ZodLiteral<Kind> } & typeof shared & Fields, z.core.$strict> {
  return z
    .strictObject({ kind: z.literal(kind).describe(help), ...shared, ...fields })
    .describe(help) as never;
}
