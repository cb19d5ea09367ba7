import { runScript } from "./support/script.ts";
import { build, packageExtension } from "./support/tasks.ts";
import { packagedVsix } from "./support/vsix.ts";

await runScript(async () => {
  await build();
  await packageExtension();
  console.log(packagedVsix);
});
