// Installs and uninstalls the hooks in `.claude/settings.json`.

import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { replaceFile } from "../../subjects/replace-file.ts";
import type { HookFileChange, HookInstaller, InstallTarget } from "./installer.ts";
import { isFindable } from "./launcher.ts";
import { addHooks, type ClaudeSettings, checkSettings, removeHooks } from "./settings-text.ts";

export const maxSettingsBytes = 2 ** 20;

export const claudeCodeInstaller: HookInstaller = {
  async install(target) {
    const roots = listSettingsRoots(target);
    const root = roots.find((folder) => existsSync(join(folder, ".claude"))) ?? roots.at(-1) ?? target.dir;
    // The settings are usually committed, so an absolute path goes in only if proviso cannot be found
    // otherwise.
    const fallback = isFindable([root, target.dir], target.env.PATH) ? undefined : target.self;

    return editSettings(root, (settings) => addHooks(settings, relative(root, target.dir), fallback));
  },

  async uninstall(target) {
    return listSettingsRoots(target).map((root) =>
      editSettings(root, (settings) => removeHooks(settings, relative(root, target.dir))),
    );
  },
};

/** Where Claude Code may be started: the project, and the folders above it in its repository. */
function listSettingsRoots({ dir, top, env }: InstallTarget): string[] {
  const roots = [dir];

  for (let folder = dir; top !== undefined && folder.length > top.length; ) {
    folder = dirname(folder);
    // Skip the home folder, whose settings apply to every project.
    if (folder !== env.HOME) roots.push(folder);
  }

  return roots;
}

function editSettings(root: string, change: (settings: ClaudeSettings) => ClaudeSettings): HookFileChange {
  const folder = join(root, ".claude");
  const file = join(folder, "settings.json");
  const absent = [file, folder].filter((path) => !existsSync(path)).length;
  const { bom, text } = absent > 0 ? { bom: "", text: "{}\n" } : readSettings(file);

  const edited = change({ text, absent });
  if (edited.text === text) return { file, changed: false };

  if (edited.absent === 0) replaceFile(file, Buffer.from(bom + edited.text));
  else rmSync(file);
  if (edited.absent === 2 && readdirSync(folder).length === 0) rmdirSync(folder);

  return { file, changed: true };
}

function readSettings(file: string): { bom: string; text: string } {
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
  const text = whole.slice(bom.length).trim() === "" ? "{}\n" : whole.slice(bom.length);
  checkSettings(text, file);

  return { bom, text };
}
