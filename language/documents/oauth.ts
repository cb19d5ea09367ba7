import * as z from "zod";
import { expandable } from "../schema/roles.ts";

export const oauthSchema = z.strictObject({
  token_url: expandable.describe("The address that gives out access tokens."),
  client_id: expandable.describe("The id that the client is registered under."),
  client_secret: expandable.describe("Its secret, written as `${NAME}`."),
  secret_in: z
    .enum(["header", "body"])
    .optional()
    .describe("Where the token server wants the id and the secret. The default is a Basic `header`."),
  parameters: z
    .record(z.string(), expandable)
    .optional()
    .describe("Sent with the request for a token, such as `scope`, `audience` or `resource`."),
});

export type OAuthSpec = z.infer<typeof oauthSchema>;
