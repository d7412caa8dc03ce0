// Tells VS Code how to start "clinic dap", which does all the work.
import * as vscode from "vscode";

const debugType = "clinic";

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory(debugType, { createDebugAdapterDescriptor }),
    vscode.debug.registerDebugConfigurationProvider(debugType, { resolveDebugConfiguration }),
  );
}

// The adapter starts in the workspace folder, so relative paths, its own included, mean what the user expects.
function createDebugAdapterDescriptor(session: vscode.DebugSession): vscode.DebugAdapterDescriptor {
  const folder = session.workspaceFolder?.uri;
  const command = vscode.workspace.getConfiguration("clinic", folder).get("path", "clinic");
  return new vscode.DebugAdapterExecutable(command, ["dap"], { cwd: folder?.fsPath });
}

// F5 without a launch.json brings an empty configuration. A kernel's file does not say which program runs it,
// and null makes VS Code offer a launch.json to fill in.
function resolveDebugConfiguration(
  _folder: vscode.WorkspaceFolder | undefined,
  configuration: vscode.DebugConfiguration,
): vscode.DebugConfiguration | null {
  return configuration.request ? configuration : null;
}
