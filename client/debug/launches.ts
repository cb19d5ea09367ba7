import * as vscode from "vscode";

export const DEBUG_TYPE = "agentGraph";

/** F5 and an entry of `launch.json` have no job. They do what the Debug lens does. */
export function registerLaunches(): vscode.Disposable {
  return vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
    resolveDebugConfiguration: (_folder, configuration) => {
      if (configuration.job !== undefined) return configuration;
      const { workflow: name, input }: Record<string, unknown> = configuration;
      void vscode.commands.executeCommand("agentGraph.debug", { name, input });
      return undefined;
    },
  });
}
