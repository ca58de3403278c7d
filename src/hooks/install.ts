import { realpathSync } from "node:fs";
import type { Environment } from "../core/actor.ts";
import { messageOf, ProvisoError, systemCodeOf } from "../core/error.ts";
import { gitLine } from "../git/run.ts";
import { demandHuman, type Workspace } from "../project/workspace.ts";
import { claudeCode } from "./install-claude-code.ts";
import { gitHook } from "./install-git.ts";

export type Host = "claude-code" | "git";

export interface Site {
  readonly dir: string;
  /** The top of the repository, if the project is in one. */
  readonly top: string | undefined;
  readonly env: Environment;
  /** The command that starts this copy of proviso. */
  readonly self?: readonly string[];
}

export interface Change {
  readonly file: string;
  readonly changed: boolean;
}

export interface Installer {
  install(site: Site): Promise<Change>;
  uninstall(site: Site): Promise<readonly Change[]>;
}

export interface HooksView {
  readonly hooks: readonly (Change & { readonly host: Host })[];
}

const installers: Readonly<Record<Host, Installer>> = { "claude-code": claudeCode, git: gitHook };

export async function installHook(ws: Workspace, host: Host, self: readonly string[]): Promise<HooksView> {
  const change = await installers[host].install({ ...(await siteOf(ws)), self }).catch(explain);

  return { hooks: [{ host, ...change }] };
}

/** Without a host, from all. It lists only the files that it changed. */
export async function uninstallHooks(ws: Workspace, only?: Host): Promise<HooksView> {
  demandHuman(ws, "uninstall a hook", `proviso hook uninstall${only ? ` ${only}` : ""}`);

  const site = await siteOf(ws);
  const hooks: HooksView["hooks"][number][] = [];

  for (const host of only ? [only] : (Object.keys(installers) as Host[])) {
    const changes = await installers[host].uninstall(site).catch(explain);
    hooks.push(...changes.filter(({ changed }) => changed).map((change) => ({ host, ...change })));
  }

  return { hooks };
}

async function siteOf({ dir, env }: Workspace): Promise<Site> {
  const top = await gitLine(dir, ["rev-parse", "--show-toplevel"]);

  return { dir: realpathSync.native(dir), top: typeof top === "string" ? top : undefined, env };
}

function explain(error: unknown): never {
  if (error instanceof ProvisoError || systemCodeOf(error) === undefined) throw error;

  throw new ProvisoError(
    "HOOK_NOT_WRITTEN",
    `The hook's file cannot be changed (${messageOf(error)}). Check its path and permissions.`,
  );
}
