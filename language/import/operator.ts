import { OPERATOR } from "../documents/access.ts";

/** Owns whatever the source gives no owner, since any other name here would grant someone a right. */
export const THE_OPERATOR = `user:${OPERATOR}`;
