import { type ReactNode, useEffect } from "react";
import { createRoot } from "react-dom/client";
import { send } from "./host.ts";

function Page({ children }: { children: ReactNode }): ReactNode {
  // A parent's effect runs after its children's, so the view is listening by now.
  useEffect(() => send({ type: "ready" }), []);
  return children;
}

export function mount(view: ReactNode): void {
  createRoot(document.body.appendChild(document.createElement("main"))).render(<Page>{view}</Page>);
}
