import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ProvisoError } from "../core/error.ts";
import { replaceFile } from "../subjects/replace-file.ts";
import { checkSettings, type Settings, withHooks, withoutHooks } from "./claude-settings.ts";
import type { Change, Installer, Site } from "./install.ts";
import { isFindable } from "./launcher.ts";

export const largestSettings = 2 ** 20;

export const claudeCode: Installer = {
  async install(site) {
    const roots = rootsOf(site);
    const root = roots.find((folder) => existsSync(join(folder, ".claude"))) ?? roots.at(-1) ?? site.dir;
    // The settings are shared, so they name this machine's copy only if nothing else would work.
    const fallback = isFindable([root, site.dir], site.env.PATH) ? undefined : site.self;

    return edit(root, (settings) => withHooks(settings, relative(root, site.dir), fallback));
  },

  async uninstall(site) {
    return rootsOf(site).map((root) =>
      edit(root, (settings) => withoutHooks(settings, relative(root, site.dir))),
    );
  },
};

/** Where Claude Code may be started: the project, and the folders above it in its repository. */
function rootsOf({ dir, top, env }: Site): string[] {
  const roots = [dir];

  for (let folder = dir; top !== undefined && folder.length > top.length; ) {
    folder = dirname(folder);
    // The settings in the home folder hold for every project.
    if (folder !== env.HOME) roots.push(folder);
  }

  return roots;
}

function edit(root: string, change: (settings: Settings) => Settings): Change {
  const folder = join(root, ".claude");
  const file = join(folder, "settings.json");
  const absent = [file, folder].filter((path) => !existsSync(path)).length;
  const { bom, text } = absent > 0 ? { bom: "", text: "{}\n" } : read(file);

  const edited = change({ text, absent });
  if (edited.text === text) return { file, changed: false };

  if (edited.absent === 0) replaceFile(file, Buffer.from(bom + edited.text));
  else rmSync(file);
  if (edited.absent === 2 && readdirSync(folder).length === 0) rmdirSync(folder);

  return { file, changed: true };
}

function read(file: string): { bom: string; text: string } {
  const stats = statSync(file);
  if (!stats.isFile() || stats.size > largestSettings) {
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
