// Installs and uninstalls the hooks of an agent that keeps them in a JSON file.

import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { replaceFile } from "../../subjects/replace-file.ts";
import {
  chooseRoot,
  describeScope,
  type HookFileChange,
  type HookInstaller,
  listRoots,
  removeEmptyFolders,
} from "./installer.ts";
import { chooseFallback } from "./launcher.ts";
import {
  addHooks,
  buildEmptySettings,
  checkSettings,
  hasHooks,
  removeHooks,
  type SettingsHost,
  type SettingsText,
} from "./settings-text.ts";

export const maxSettingsBytes = 2 ** 20;

export function createSettingsInstaller(host: SettingsHost): HookInstaller {
  return {
    async install(target) {
      const root = chooseRoot(host, target);
      const change = editSettings(host, root, (settings) =>
        addHooks(host, settings, relative(root, target.dir), chooseFallback(target, root)),
      );

      return [{ ...change, notes: describeScope(host, root) }];
    },

    async uninstall(target) {
      // A file that never mentions proviso is not parsed, so a mistake in it does not stop the uninstall.
      const roots = listRoots(target).filter((root) => mentionsProviso(join(root, host.hooks.file)));

      return roots.map((root) =>
        editSettings(host, root, (settings) => removeHooks(host, settings, relative(root, target.dir))),
      );
    },

    async inspect(target) {
      const root = chooseRoot(host, target);
      const folder = relative(root, target.dir);
      const file = join(root, host.hooks.file);
      const text = existsSync(file) ? readSettings(host, file).text : "{}";
      if (!hasHooks(host, text, folder)) return { file, state: "missing" };

      const isCurrent = [undefined, target.self].some(
        (fallback) => addHooks(host, { text, absent: 0 }, folder, fallback).text === text,
      );
      return { file, state: isCurrent ? "current" : "outdated" };
    },
  };
}

function editSettings(
  host: SettingsHost,
  root: string,
  change: (settings: SettingsText) => SettingsText,
): HookFileChange {
  const file = join(root, host.hooks.file);
  const names = host.hooks.file.split("/");
  const absent = names.filter((_, index) => !existsSync(join(root, ...names.slice(0, index + 1)))).length;
  const { bom, text } = absent > 0 ? { bom: "", text: buildEmptySettings(host) } : readSettings(host, file);

  const edited = change({ text, absent });
  if (edited.text === text) return { file, changed: false };

  if (edited.absent === 0) replaceFile(file, Buffer.from(bom + edited.text));
  else rmSync(file);
  removeEmptyFolders(file, Math.min(edited.absent, names.length) - 1);

  return { file, changed: true };
}

function mentionsProviso(file: string): boolean {
  return (
    statSync(file, { throwIfNoEntry: false })?.isFile() === true && readFileSync(file).includes("proviso")
  );
}

function readSettings(host: SettingsHost, file: string): { bom: string; text: string } {
  const stats = statSync(file);
  if (!stats.isFile() || stats.size > maxSettingsBytes) {
    throw new ProvisoError(
      "HOOK_SETTINGS_INVALID",
      `${file} is no file of at most 1 MiB, so it was left as it is. Mend it and try again.`,
    );
  }

  const bytes = readFileSync(file);
  if (!isUtf8(bytes)) {
    throw new ProvisoError(
      "HOOK_SETTINGS_INVALID",
      `${file} is not UTF-8, so it was left as it is. Save it as UTF-8.`,
    );
  }

  const whole = bytes.toString();
  const bom = whole.startsWith("\uFEFF") ? "\uFEFF" : "";
  const text = whole.slice(bom.length).trim() === "" ? buildEmptySettings(host) : whole.slice(bom.length);
  checkSettings(host, text, file);

  return { bom, text };
}
