// Installs and uninstalls the hooks of an agent that loads them as a module. The whole file is proviso's.

import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { computeDigest } from "../../core/digest.ts";
import { replaceFile } from "../../subjects/replace-file.ts";
import type { AgentHost, PluginHooks } from "../hosts/host.ts";
import {
  chooseRoot,
  describeScope,
  type HookInstaller,
  listRoots,
  notInstalledError,
  removeEmptyFolders,
} from "./installer.ts";
import { buildHookScripts, chooseFallback } from "./launcher.ts";

export function createPluginInstaller(host: AgentHost, hooks: PluginHooks): HookInstaller {
  const header = `// Written by proviso. To remove it: proviso hook uninstall ${host.name}\n`;

  /** Each project in a repository has a file of its own. */
  function locate(root: string, dir: string): { file: string; folder: string; text: string | undefined } {
    const folder = relative(root, dir);
    const file = join(
      root,
      folder ? hooks.file.replace(/(?=\.js$)/, `-${computeDigest(folder).slice(-8)}`) : hooks.file,
    );
    const text = existsSync(file) ? readFileSync(file, "utf8") : undefined;

    return { file, folder, text: text?.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n") };
  }

  function buildSource(folder: string, fallback: readonly string[] | undefined): string {
    const { guard, stop } = buildHookScripts(host, folder, fallback);

    return header + hooks.buildSource(guard, stop);
  }

  return {
    async install(target) {
      const root = chooseRoot(host, target);
      const { file, folder, text } = locate(root, target.dir);
      if (text?.startsWith(header) === false)
        throw notInstalledError(`${file} was not written by proviso. Rename it and try again.`);

      const source = buildSource(folder, chooseFallback(target, root));
      if (source !== text) replaceFile(file, Buffer.from(source));

      return [{ file, changed: source !== text, notes: describeScope(host, root) }];
    },

    async uninstall(target) {
      const found = listRoots(target).map((root) => locate(root, target.dir));

      return found
        .filter(({ text }) => text?.startsWith(header))
        .map(({ file }) => {
          rmSync(file);
          removeEmptyFolders(file, hooks.file.split("/").length - 1);
          return { file, changed: true };
        });
    },

    async inspect(target) {
      const { file, folder, text } = locate(chooseRoot(host, target), target.dir);
      if (!text?.startsWith(header)) return { file, state: "missing" };

      const isCurrent = [undefined, target.self].some((fallback) => buildSource(folder, fallback) === text);
      return { file, state: isCurrent ? "current" : "outdated" };
    },
  };
}
