import { Resources } from "../../runner/secrets/resources.ts";
import { openFile } from "../../runner/host.ts";
import { Shared } from "../../runner/engine/shared.ts";
import { kept } from "./project.ts";

/** A step's context without an engine: it sends each call once, and keeps it in `calls`. */
export async function toolContext(app) {
  const shared = await kept(new Shared());
  const source = app && (await openFile(`${app.root}/main.agent.yaml`, app.root, app.host));
  const calls = [];
  return {
    calls,
    resources: app && (await Resources.of(await app.snapshot(), source.project, app.host)),
    async call(call) {
      calls.push(call);
      const signal = AbortSignal.timeout(call.timeoutSeconds * 1000);
      return call.accept(
        (await call.send({ signal, shared: (key, open) => shared.get(key, open) })).response,
      );
    },
  };
}
