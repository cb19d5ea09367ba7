import { join } from "node:path";
import type { Connection } from "vscode-languageserver";
import { copySteps } from "../../../language/edits/clipboard.ts";
import { Draft } from "../../../language/edits/draft.ts";
import { editWorkflow } from "../../../language/edits/edit-workflow.ts";
import { UserError } from "../../../language/problems.ts";
import type { Document } from "../../../language/project/document.ts";
import { normalPath, pathFault } from "../../../language/project/files.ts";
import { locate } from "../../../language/yaml/tree.ts";
import * as protocol from "../../../protocol/canvas.ts";
import type { WorkflowRef } from "../../../protocol/outline.ts";
import { rangeOf, uriOf } from "../../places.ts";
import type { Opened } from "../../workspace.ts";
import { workflowNamed } from "../picture.ts";
import { rename } from "../rename.ts";
import { inspect } from "./inspect.ts";
import { palette } from "./palette.ts";

type InFile = <Result>(
  uri: string,
  work: (opened: Opened) => Result | Promise<Result>,
) => Promise<Result | null>;

async function edit(
  opened: Opened,
  document: Document,
  uri: string,
  change: protocol.CanvasChange,
): Promise<protocol.CanvasEditReply> {
  const { file } = opened;
  if ("rename" in change) {
    const { start } = locate(document.yaml.root, [
      ...new Draft(document.value).step(change.rename).path,
      "id",
    ]);
    // One further, which is inside the id whether or not it is quoted.
    return { changes: (await rename(opened, start + 1, change.to)).changes ?? {}, added: [change.to] };
  }
  const { edits, added } = editWorkflow(file, document, change.edits);
  return {
    changes: { [uri]: edits.map((one) => ({ range: rangeOf(file, one), newText: one.text })) },
    added,
  };
}

export function serveCanvas(connection: Connection, inFile: InFile): void {
  function inWorkflow<Result>(
    { uri, name, index }: WorkflowRef,
    work: (document: Document, opened: Opened) => Result | Promise<Result>,
  ): Promise<Result | null> {
    return inFile(uri, (opened) => {
      const document = workflowNamed(opened.file, name, index);
      return document?.workflow ? work(document, opened) : null;
    });
  }

  connection.onRequest(protocol.canvasPalette, palette);
  connection.onRequest(protocol.canvasInspect, (request) =>
    inWorkflow(request, (document, { project }) => inspect(document, project, request.subject)),
  );
  connection.onRequest(protocol.canvasCopy, (request) =>
    inWorkflow(request, (document, { file }) => copySteps(file.text, document, request.steps)),
  );
  connection.onRequest(protocol.canvasFile, ({ path, ...workflow }) =>
    inWorkflow(workflow, (_document, { project }) => {
      const fault = pathFault(path);
      if (fault) throw new UserError(fault);
      return uriOf(join(project.root, normalPath(path)));
    }),
  );
  connection.onRequest(protocol.canvasEdit, (request) =>
    inWorkflow(request, (document, opened) => {
      if (opened.file.text !== request.text) throw new UserError("The file has just changed. Try again.");
      return edit(opened, document, request.uri, request.change);
    }),
  );
}
