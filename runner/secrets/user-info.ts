import { unescape } from "node:querystring";

/** The `user:password` of a URL, if it has either. A "%" that begins no escape stands for itself. */
export function userInfoOf({ username, password }: URL): string | undefined {
  return username === "" && password === "" ? undefined : `${unescape(username)}:${unescape(password)}`;
}

/** `fetch` refuses a URL with a user or a password, so they travel as this header. */
export function basicHeaderOf(url: URL): { authorization?: string } {
  const pair = userInfoOf(url);
  return pair === undefined ? {} : { authorization: `Basic ${Buffer.from(pair).toString("base64")}` };
}
