// What the installer for each host (a coding agent, or git) implements, and the steps that they share.

import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Environment } from "../../core/actor.ts";
import { ProvisoError } from "../../core/error.ts";
import type { AgentHost } from "../hosts/host.ts";

export interface InstallTarget {
  /** The project's folder, with links resolved. */
  readonly dir: string;
  /** The top of the repository, if the project is in one. */
  readonly top: string | undefined;
  readonly env: Environment;
  /** The command that starts this copy of proviso. */
  readonly self?: readonly string[];
}

export interface HookFileChange {
  readonly file: string;
  readonly changed: boolean;
  /** What now holds, and what the user must still do. */
  readonly notes?: readonly string[];
}

export interface HookStatus {
  readonly file: string;
  /** `outdated` means that the hook is there, but is not what this release would write. */
  readonly state: "missing" | "outdated" | "current";
}

export interface HookInstaller {
  install(target: InstallTarget): Promise<readonly HookFileChange[]>;
  uninstall(target: InstallTarget): Promise<readonly HookFileChange[]>;
  inspect(target: InstallTarget): Promise<HookStatus>;
}

/** Where an agent may be started: the project, and the folders above it in its repository. */
export function listRoots({ dir, top, env }: InstallTarget): string[] {
  const roots = [dir];

  for (let folder = dir; top !== undefined && folder.length > top.length; ) {
    folder = dirname(folder);
    // Skip the home folder, whose settings apply to every project.
    if (folder !== env.HOME) roots.push(folder);
  }

  return roots;
}

/** The nearest root that already has the agent's folder, or else the top one. */
export function chooseRoot({ hooks }: AgentHost, target: InstallTarget): string {
  const roots = listRoots(target);
  const [folder = ""] = hooks.file.split("/");
  const nearest = hooks.isAtTop ? undefined : roots.find((root) => existsSync(join(root, folder)));

  return nearest ?? roots.at(-1) ?? target.dir;
}

export function describeScope({ title, afterInstall }: AgentHost, root: string): string[] {
  return [
    `It holds for ${title} sessions that start in ${root} from now on.`,
    ...(afterInstall ? [afterInstall] : []),
  ];
}

/** Removes up to `levels` folders above a removed file, while they are empty. */
export function removeEmptyFolders(file: string, levels: number): void {
  const folder = dirname(file);
  if (levels <= 0 || readdirSync(folder).length > 0) return;

  rmdirSync(folder);
  removeEmptyFolders(folder, levels - 1);
}

export function notInstalledError(message: string): ProvisoError {
  return new ProvisoError("HOOK_NOT_INSTALLED", message);
}
