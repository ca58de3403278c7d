// Renders the output of `hook install` and `hook uninstall`.
import { dirname, relative } from "node:path";
import type { HooksView } from "../../hooks/install/install.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderStatusLine } from "./status-line.ts";

export function renderInstalled({ hooks }: HooksView, style: Style): string[] {
  return hooks.flatMap(({ host, file, changed }) => [
    renderStatusLine(
      "passed",
      `${changed ? "Installed" : "Already installed"} in ${relative(".", file)}.`,
      style,
    ),
    host === "git"
      ? "Each push is now judged on the commits that it sends."
      : `It holds for Claude Code sessions that start in ${escapeForTerminal(dirname(dirname(file)))} from now on.`,
  ]);
}

export function renderUninstalled({ hooks }: HooksView, style: Style): string[] {
  if (hooks.length === 0) return ["No hook of this project was installed."];

  return hooks.map(({ file }) =>
    renderStatusLine("passed", `Uninstalled from ${relative(".", file)}.`, style),
  );
}
