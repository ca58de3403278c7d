// Shows long output through the user's pager.
import { spawn } from "node:child_process";
import { detectActor, parseActorKind } from "../core/actor.ts";
import type { Screen } from "./terminal/screen.ts";

/** Prints the lines, through a pager if a person at a terminal could not see them all at once. */
export async function showPaged(screen: Screen, lines: readonly string[]): Promise<void> {
  // Git's `core.pager` is not used, since an agent can write a repository's settings.
  const command = process.env.PROVISO_PAGER ?? process.env.PAGER ?? "less";
  const isPerson =
    screen.isTerminal && process.stdin.isTTY && parseActorKind(detectActor(process.env)) === "human";

  if (isPerson && lines.length >= screen.rows && command.trim() !== "") {
    await screen.flushed();
    if (await runPager(command, `${lines.join("\n")}\n`)) return;
  }

  await screen.lines(lines);
}

/** False if the pager is missing or failed, so that the text may not have been seen. */
async function runPager(command: string, text: string): Promise<boolean> {
  const env = { LESS: "FRX", LESSCHARSET: "utf-8", LV: "-c", ...process.env };
  const child = spawn(command, { shell: true, env, stdio: ["pipe", "inherit", "ignore"] });
  // Ctrl-C is for the pager, which would be left holding the terminal if this process ended.
  const ignore = (): void => {};

  process.on("SIGINT", ignore);
  // A person may quit before the end.
  child.stdin.on("error", ignore).end(text);

  const hasShown = await new Promise<boolean>((settle) => {
    child.on("error", () => settle(false));
    child.on("close", (code, signal) => settle(code === 0 || signal === "SIGINT"));
  });
  process.off("SIGINT", ignore);

  return hasShown;
}
