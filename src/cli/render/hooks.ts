import { dirname, relative } from "node:path";
import type { HooksView } from "../../hooks/install.ts";
import { visible } from "../terminal/inert.ts";
import type { Style } from "../terminal/style.ts";
import { marked } from "./marks.ts";

export function renderInstalled({ hooks }: HooksView, style: Style): string[] {
  return hooks.flatMap(({ host, file, changed }) => [
    marked("passed", `${changed ? "Installed" : "Already installed"} in ${relative(".", file)}.`, style),
    host === "git"
      ? "Each push is now judged on the commits that it sends."
      : `It holds for Claude Code sessions that start in ${visible(dirname(dirname(file)))} from now on.`,
  ]);
}

export function renderUninstalled({ hooks }: HooksView, style: Style): string[] {
  if (hooks.length === 0) return ["No hook of this project was installed."];

  return hooks.map(({ file }) => marked("passed", `Uninstalled from ${relative(".", file)}.`, style));
}
