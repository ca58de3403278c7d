// `proviso hook install` and `uninstall`: picks the installer for a host and reports what changed.

import { realpathSync } from "node:fs";
import { messageOf, ProvisoError, systemCodeOf } from "../../core/error.ts";
import { findTopFolder } from "../../git/queries.ts";
import { assertHuman, type Workspace } from "../../project/workspace.ts";
import { gitInstaller } from "./git.ts";
import type { HookFileChange, HookInstaller, InstallTarget } from "./installer.ts";
import { claudeCodeInstaller } from "./settings-file.ts";

export type HookHost = "claude-code" | "git";

export interface HooksView {
  readonly hooks: readonly (HookFileChange & { readonly host: HookHost })[];
}

const installers: Readonly<Record<HookHost, HookInstaller>> = {
  "claude-code": claudeCodeInstaller,
  git: gitInstaller,
};

export async function installHook(
  ws: Workspace,
  host: HookHost,
  self: readonly string[],
): Promise<HooksView> {
  const change = await installers[host]
    .install({ ...(await findInstallTarget(ws)), self })
    .catch(rethrowWriteError);

  return { hooks: [{ host, ...change }] };
}

/** Uninstalls from one host, or from all of them. The result lists only the files that changed. */
export async function uninstallHooks(ws: Workspace, only?: HookHost): Promise<HooksView> {
  assertHuman(ws, "uninstall a hook", `proviso hook uninstall${only ? ` ${only}` : ""}`);

  const target = await findInstallTarget(ws);
  const hooks: HooksView["hooks"][number][] = [];

  for (const host of only ? [only] : (Object.keys(installers) as HookHost[])) {
    const changes = await installers[host].uninstall(target).catch(rethrowWriteError);
    hooks.push(...changes.filter(({ changed }) => changed).map((change) => ({ host, ...change })));
  }

  return { hooks };
}

async function findInstallTarget({ dir, env }: Workspace): Promise<InstallTarget> {
  const top = await findTopFolder(dir);

  return { dir: realpathSync.native(dir), top: typeof top === "string" ? top : undefined, env };
}

function rethrowWriteError(error: unknown): never {
  if (error instanceof ProvisoError || systemCodeOf(error) === undefined) throw error;

  throw new ProvisoError(
    "HOOK_NOT_WRITTEN",
    `The hook's file cannot be changed (${messageOf(error)}). Check its path and permissions.`,
  );
}
