import type { ReportLine, Verdict } from "./translation.ts";

const HEADINGS: Record<Verdict, string> = { todo: "To do", changed: "Changed", dropped: "Dropped" };

export function placeText({ file, line }: ReportLine): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** The report as the Markdown file that stays with the project. */
export function reportText(system: string, report: ReportLine[]): string {
  const sections = Object.entries(HEADINGS).flatMap(([verdict, heading]) => {
    const lines = report.filter((line) => line.verdict === verdict);
    const items = lines.map((line) => `- \`${placeText(line)}\`: ${line.message.replaceAll(/\s+/g, " ")}`);
    return items.length > 0 ? `## ${heading}\n\n${items.join("\n")}` : [];
  });
  const opening =
    report.length > 0 ? "Each line names a place in the source." : "Nothing was changed or dropped.";
  return `${[`# Imported from ${system}`, opening, ...sections].join("\n\n")}\n`;
}
