import { createConnection } from "vscode-languageserver/node";
import { serve } from "../../server/serve.ts";
import { EXIT, type ExitCode } from "../output.ts";

export async function lsp(): Promise<ExitCode> {
  serve(createConnection(process.stdin, process.stdout));
  return EXIT.success;
}
