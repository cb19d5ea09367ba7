import { join } from "node:path";
import type { DocumentLink } from "vscode-languageserver";
import { normalPath, pathFault } from "../../language/project/files.ts";
import { Placer } from "../../language/project/place.ts";
import { rangeOf, uriOf } from "../places.ts";
import type { Opened } from "../workspace.ts";

/** Each path that names one of the project's files, such as a prompt. */
export function fileLinks({ file, project }: Opened): DocumentLink[] {
  return file.documents.flatMap((document) => {
    const placer = new Placer(document);
    return document
      .usesOf("file")
      .filter(({ text }) => !pathFault(text) && project.allPaths?.has(normalPath(text)))
      .map((use) => ({
        range: rangeOf(file, placer.textSpan(use)),
        target: uriOf(join(project.root, normalPath(use.text))),
      }));
  });
}
