// Renders the output of `hook install` and `hook uninstall`.
import { relative } from "node:path";
import type { HooksView } from "../../hooks/install/install.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderStatusLine } from "./status-line.ts";

export function renderInstalled({ hooks }: HooksView, style: Style): string[] {
  return hooks.flatMap(({ file, changed, notes = [] }) => [
    renderStatusLine(
      "passed",
      `${changed ? "Installed" : "Already installed"} in ${relative(".", file)}.`,
      style,
    ),
    ...notes.map(escapeForTerminal),
  ]);
}

export function renderUninstalled({ hooks }: HooksView, style: Style): string[] {
  if (hooks.length === 0) return ["No hook of this project was installed."];

  return hooks.map(({ file }) =>
    renderStatusLine("passed", `Uninstalled from ${relative(".", file)}.`, style),
  );
}
