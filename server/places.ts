import type { Location, Range } from "vscode-languageserver";
import { URI } from "vscode-uri";
import type { Span } from "../language/problems.ts";
import type { DocumentFile } from "../language/project/document.ts";

/** Another scheme, such as that of a diff's old side, may have the path of a real file and another text. */
export function isFileUri(uri: string): boolean {
  return uri.startsWith("file:");
}

export function pathOf(uri: string): string {
  return URI.parse(uri).fsPath;
}

export function uriOf(path: string): string {
  return URI.file(path).toString();
}

export function rangeOf(file: Pick<DocumentFile, "positionAt">, { start, end }: Span): Range {
  return { start: file.positionAt(start), end: file.positionAt(end) };
}

/** Equal for two places that start together in one file. */
export function keyOf({ uri, range: { start } }: Location): string {
  return `${uri} ${start.line} ${start.character}`;
}

export function locationOf(file: Pick<DocumentFile, "path" | "positionAt">, span: Span): Location {
  return { uri: uriOf(file.path), range: rangeOf(file, span) };
}
