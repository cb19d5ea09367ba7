/** The picture as a file that needs no style sheet, font or theme. */
import { linkLabel, MARKER_NAMES, type Link, type Shape } from "./diagram.ts";
import { groupBoxes } from "./layout/groups.ts";
import type { Scene } from "./layout/layout-queue.ts";
import { drawLine, drawToolLine } from "./layout/lines.ts";
import { around, type Box, centre, labelSize, type Line } from "./layout/topology.ts";
import { shortened } from "../../protocol/shorten.ts";

const MARGIN = 24;
const GREY = "#59636e";
const STROKES: Record<Link["type"], [colour: string, dashes: string]> = {
  route: [GREY, "none"],
  next: [GREY, "2 3"],
  failure: ["#cf222e", "5 4"],
  back: ["#8250df", "10 3 2 3"],
  tool: ["#0969da", "3 2"],
};

function text(x: number, y: number, words: string, style: string, most = Infinity): string {
  const cut = shortened(words, most);
  const safe = cut
    .toWellFormed()
    .replaceAll(/[\p{Cc}\uFFFE\uFFFF]/gu, " ")
    .replaceAll(/[<>&]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return `<text x="${x}" y="${y}" dominant-baseline="central" ${style}>${safe}</text>`;
}

function rect({ x, y, width, height }: Box, radius: number, fill: string, stroke = "#afb8c1"): string {
  return `<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="${radius}" fill="${fill}" stroke="${stroke}"/>`;
}

function drawShape(shape: Shape, box: Box): string[] {
  const { x, y } = centre(box);
  if (shape.type !== "step")
    return [
      rect(box, 11, "#fff"),
      text(x, y, MARKER_NAMES[shape.type], 'text-anchor="middle" font-size="10"'),
    ];
  const { id, title, kind, summary, role, tool } = shape.step;
  const left = box.x + 12;
  const name = (at: number): string => text(left, at, title ?? id, 'font-size="13" font-weight="600"', 25);
  const small = `font-size="11" fill="${GREY}"`;
  if (role === "entry") return [rect(box, 14, "#f6f8fa"), name(y)];
  if (role === "note") {
    const lines = summary.match(/\S.{0,30}(?=\s|$)|\S{31}/gu) ?? [];
    const shown = [...lines.slice(0, 2), lines.slice(2).join(" ")];
    return [
      rect(box, 2, "#fff8c5"),
      name(box.y + 13),
      ...shown.map((line, row) => text(left, box.y + 31 + row * 15, line, small, 32)),
    ];
  }
  const detail = [kind, summary].filter(Boolean).join(" · ");
  return [rect(box, tool || role ? 14 : 6, "#f6f8fa"), name(y - 8), text(left, y + 9, detail, small, 32)];
}

function drawLink(link: Link, line: Line): string[] {
  const { path, arrow } =
    link.type === "tool" ? drawToolLine(line) : drawLine(line, link.source === link.target);
  const [colour, dashes] = STROKES[link.type];
  const drawn = [
    `<path d="${path}" fill="none" stroke="${colour}" stroke-dasharray="${dashes}"/>`,
    `<path d="${arrow}" fill="${colour}"/>`,
  ];
  const label = linkLabel(link);
  if (label === "") return drawn;
  const [{ x, y }, size] = [line.label, labelSize(label)];
  return [
    ...drawn,
    rect({ ...size, x: x - size.width / 2, y: y - size.height / 2 }, 4, "#fff", colour),
    text(x, y, label, 'text-anchor="middle" font-size="11" font-family="monospace"'),
  ];
}

export function toSvg({ diagram, layout }: Scene): string {
  const groups = groupBoxes(diagram, layout);
  const bends = [...layout.lines.values()].flatMap(({ points }) =>
    points.map((point) => ({ ...point, width: 0, height: 0 })),
  );
  const all = around([layout.bounds, ...groups, ...bends]);
  const page = {
    x: all.x - MARGIN,
    y: all.y - MARGIN,
    width: all.width + 2 * MARGIN,
    height: all.height + 2 * MARGIN,
  };
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${page.x} ${page.y} ${page.width} ${page.height}" width="${page.width}" height="${page.height}" font-family="system-ui, sans-serif" fill="#1f2328">`,
    rect(page, 0, "#fff", "none"),
    ...Array.from(layout.frames.values(), (frame) => rect(frame, 6, "#fff")),
    ...groups.flatMap((group) => [
      rect(group, 10, "none", "#54aeff"),
      text(group.x + 10, group.y + 11, group.name, 'font-size="11"', 14),
    ]),
    ...diagram.links.flatMap((link) => {
      const line = layout.lines.get(link.id);
      return line ? drawLink(link, line) : [];
    }),
    ...diagram.shapes.flatMap((shape) => {
      const box = layout.boxes.get(shape.id);
      return box ? drawShape(shape, box) : [];
    }),
    "</svg>\n",
  ].join("\n");
}
