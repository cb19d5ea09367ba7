import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import type { Json } from "../../language/json.ts";
import { describeContent } from "../tools/content.ts";

export type ToolAnswer = { result: Json; is_error?: true };

function textOf(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "image":
    case "audio":
      return describeContent(block.type, [block.mimeType], Buffer.byteLength(block.data, "base64"));
    case "resource_link":
      return describeContent("link", [block.name, block.uri, block.mimeType]);
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return resource.text;
      const bytes = Buffer.byteLength(resource.blob, "base64");
      return describeContent("resource", [resource.uri, resource.mimeType], bytes);
    }
  }
}

export function answerOf({ content, structuredContent, isError }: CallToolResult): ToolAnswer {
  const text = content.map(textOf).join("\n");
  const structure = structuredContent as Json | undefined;
  return isError ? { result: text || (structure ?? ""), is_error: true } : { result: structure ?? text };
}
