import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import type { PaletteItem, Port } from "../../../protocol/canvas.ts";
import { Icon } from "../../components/icons.tsx";
import type { Point } from "../layout/topology.ts";

/** Where the chosen step is to go. */
export interface Placement {
  from?: Port;
  position?: Point;
}

interface PaletteProps {
  items: PaletteItem[];
  from: Port | undefined;
  onChoose: (item: PaletteItem) => void;
  onClose: () => void;
}

function headingOf(from: Port | undefined): string {
  if (!from) return "Add a step";
  if (from.signal === undefined) return `Add a tool to ${from.step}`;
  return `Add a step after ${from.step}${from.signal === "default" ? "" : `, on ${from.signal}`}`;
}

/** A kind's own name comes first, then names that hold the words, then descriptions that do. */
function search(items: PaletteItem[], query: string): PaletteItem[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const holds = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const rank = ({ kind }: PaletteItem): number =>
    kind.toLowerCase() === words.join("") ? 0 : holds(kind) ? 1 : 2;
  return items
    .filter(({ kind, group, help }) => holds(`${kind} ${group} ${help}`))
    .sort((one, other) => rank(one) - rank(other));
}

export function Palette({ items, from, onChoose, onClose }: PaletteProps): ReactNode {
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const found = search(
    from && from.signal === undefined ? items.filter(({ canBeTool }) => canBeTool) : items,
    query,
  );
  const chosen = found[active];
  useEffect(() => {
    document.getElementById(`kind-${chosen?.kind}`)?.scrollIntoView({ block: "nearest" });
  }, [chosen]);

  function onKeyDown(event: KeyboardEvent): void {
    const move = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (move !== undefined && chosen) setActive((active + move) % found.length);
    else if (event.key === "Enter" && chosen) onChoose(chosen);
    else if (event.key === "Escape") onClose();
    else return;
    event.preventDefault();
  }

  return (
    // A click anywhere in it leaves the focus in the search box, whose blur closes it.
    <div
      className="palette"
      role="dialog"
      aria-label={headingOf(from)}
      onMouseDown={(event) => event.target instanceof HTMLInputElement || event.preventDefault()}
    >
      <h2>{headingOf(from)}</h2>
      <input
        autoFocus
        role="combobox"
        aria-label="Search the kinds of step"
        aria-expanded
        aria-controls="kinds"
        aria-activedescendant={chosen && `kind-${chosen.kind}`}
        placeholder="Search the kinds of step"
        data-dirty
        value={query}
        onChange={({ target }) => {
          setQuery(target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={onClose}
      />
      <div id="kinds" role="listbox" aria-label="Kinds of step">
        {found.map((item, index) => (
          <div
            key={item.kind}
            id={`kind-${item.kind}`}
            role="option"
            aria-selected={item === chosen}
            data-starts-group={item.group !== found[index - 1]?.group}
            title={item.help}
            onClick={() => onChoose(item)}
          >
            <Icon name={item.icon} />
            <span className="kind-name">{item.kind}</span>
            <span className="kind-group">{item.group !== found[index - 1]?.group && item.group}</span>
            <span className="kind-help">{item.help.replaceAll("`", "")}</span>
          </div>
        ))}
      </div>
      {!chosen && <p className="muted">No kind of step matches.</p>}
    </div>
  );
}
