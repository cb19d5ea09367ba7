import { LIMITS } from "../../language/limits.ts";
import type { FileReadStep } from "../../language/steps/file-read.ts";
import { renderText } from "../../language/templates/render.ts";
import { callStorage } from "../files/call.ts";
import { confined } from "../storage/storage.ts";
import type { Executor } from "./executor.ts";

export const fileRead: Executor<FileReadStep> = {
  async run({ file }, context) {
    const path = confined(renderText(file.list ?? file.path ?? "", context.names));
    const result = await callStorage(context, file, {
      request: { [file.list === undefined ? "read" : "list"]: path },
      async work(storage, signal) {
        if (file.list !== undefined)
          return (await import("../files/list.ts")).listFiles(storage, path, file.match, signal);
        const { parseFile } = await import("../files/parse.ts");
        return parseFile(path, await storage.read(path, LIMITS.dataFileBytes, signal), file);
      },
    });
    return { result };
  },
};
