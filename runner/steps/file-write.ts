import type { FileWriteStep } from "../../language/steps/file-write.ts";
import { renderText, renderValue } from "../../language/templates/render.ts";
import { Failure } from "../failure.ts";
import { callStorage } from "../files/call.ts";
import { confined } from "../storage/storage.ts";
import type { Executor } from "./executor.ts";

export const fileWrite: Executor<FileWriteStep> = {
  async run({ file }, context) {
    const { mode = "overwrite" } = file;
    const written = renderText(file.path, context.names);
    if (/(?:^|[\\/])\.?$/.test(written))
      throw new Failure("invalid_input", `The path "${written}" has no file's name at its end.`);
    const path = confined(written);
    const content = renderValue(file.content, context.names);
    const result = await callStorage(context, file, {
      request: { write: path, mode, content },
      writes: true,
      idempotent: mode === "overwrite",
      async work(storage, signal) {
        const { serialize } = await import("../files/serialize.ts");
        let added: Uint8Array = new Uint8Array();
        const additionTo = (before?: Uint8Array): Uint8Array =>
          (added = serialize(path, content, file, before));
        if (mode === "append") await storage.append(path, additionTo, signal);
        else await storage.write(path, additionTo(), mode, signal);
        return { path, bytes: added.length };
      },
    });
    return { result };
  },
};
