// Starts the notifier: a process of its own, which nothing waits for. So a notification can neither fail nor delay
// a run or a hook.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Workspace } from "../workspace.ts";
import { listSettingsFiles } from "./settings-file.ts";

/** Has the user told of what the run waits for, if they have settings. A server has `--notify` instead. */
export function announceWaits(ws: Workspace, run: string): void {
  const [file] = listSettingsFiles(ws.env);
  if (ws.tenant !== undefined || file === undefined || !existsSync(file)) return;

  try {
    spawn(process.execPath, [...findProgramArguments(), file, ws.dir, run], {
      cwd: dirname(file),
      detached: true,
      stdio: "ignore",
    })
      .on("error", () => {})
      .unref();
  } catch {
    // The next notifier that starts sends what this one would have.
  }
}

function findProgramArguments(): string[] {
  if (!import.meta.url.endsWith(".ts")) return [fileURLToPath(new URL("./notifier.js", import.meta.url))];

  const loader = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;
  return ["--import", loader, fileURLToPath(new URL("../../service/notify/main.ts", import.meta.url))];
}
