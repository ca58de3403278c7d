// What the installer for each host (a coding agent, or git) implements.

import type { Environment } from "../../core/actor.ts";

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
}

export interface HookInstaller {
  install(target: InstallTarget): Promise<HookFileChange>;
  uninstall(target: InstallTarget): Promise<readonly HookFileChange[]>;
}
