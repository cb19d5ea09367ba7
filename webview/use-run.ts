import { useEffect, useState } from "react";
import { listen } from "./host.ts";
import { type ShownRun, updateRun } from "./shown-run.ts";

/** The run that the host wants shown. However fast its events come, it is drawn once a frame. */
export function useRun(): ShownRun | undefined {
  const [run, setRun] = useState<ShownRun>();
  useEffect(() => {
    let latest: ShownRun | undefined;
    let frame = 0;
    return listen("run", (message) => {
      latest = updateRun(latest, message);
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => setRun(latest));
    });
  }, []);
  return run;
}
