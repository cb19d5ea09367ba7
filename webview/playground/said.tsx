import { type ReactNode, useMemo } from "react";
import type { Json } from "../../protocol/events.ts";
import { Value } from "../components/value.tsx";
import { renderMarkdown } from "./markdown.ts";

/** Longer text is shown plain and in part, since laying it out would stall the view. */
const MARKDOWN_LENGTH = 50_000;

function Markdown({ text, isArriving }: { text: string; isArriving: boolean }): ReactNode {
  const html = useMemo(() => ({ __html: renderMarkdown(text) }), [text]);
  return <div className="markdown" data-streaming={isArriving} dangerouslySetInnerHTML={html} />;
}

/** What a workflow or a model said: text as Markdown, and anything else as JSON. */
export function Said({ value, isArriving = false }: { value: Json; isArriving?: boolean }): ReactNode {
  if (value === null || value === "") return <p className="muted">No output.</p>;
  if (typeof value !== "string" || value.length > MARKDOWN_LENGTH) return <Value value={value} />;
  return <Markdown text={value} isArriving={isArriving} />;
}
