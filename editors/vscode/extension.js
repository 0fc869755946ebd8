// Starts `shogun-rules lsp`. Everything else is the server's work.

const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start(watcher) {
  const settings = workspace.getConfiguration("shogunRules");
  const command = settings.get("command");
  client = new LanguageClient(
    "shogun-rules",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "shogun-rules" })),
      initializationOptions: { searchPath: settings.get("searchPath") },
      synchronize: { fileEvents: watcher },
    },
  );
  try {
    await client.start();
  } catch {
    window.showErrorMessage(
      `Could not start "${command} lsp". Install shogun-rules with its lsp extra, ` +
        "and give its path in the setting shogunRules.command.",
    );
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = async (context) => {
  const watcher = workspace.createFileSystemWatcher("**/*.rules");
  const restarter = workspace.onDidChangeConfiguration(async (event) => {
    if (event.affectsConfiguration("shogunRules")) {
      await stop();
      await start(watcher);
    }
  });
  context.subscriptions.push(watcher, restarter);
  await start(watcher);
};

exports.deactivate = stop;
