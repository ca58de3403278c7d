// Adds proviso's hooks to the text of a coding agent's JSON settings, and removes them. It touches no file.

import stripJsonComments from "strip-json-comments";
import { ProvisoError } from "../../core/error.ts";
import { isObject } from "../../core/json.ts";
import { isTooDeep, maxJsonDepth } from "../../core/json-depth.ts";
import type { AgentHost, SettingsHooks } from "../hosts/host.ts";
import { appendToJson, type JsonPath, removeFromJson } from "./json-splice.ts";
import { buildHookScripts, buildProjectClause, quoted } from "./launcher.ts";

export type SettingsHost = AgentHost & { readonly hooks: SettingsHooks };

interface InstalledHook {
  readonly path: JsonPath;
  readonly command: string;
  /**
   * How many containers the install created: 1 is the event's list, 2 adds `hooks`, 3 the file, and each
   * further one a folder. It is stored in the command's trailing comment, so that uninstalling removes them.
   */
  readonly createdLevels: number;
}

/** The text of a settings file. `absent` counts the file and its folders, as far as they do not exist. */
export interface SettingsText {
  readonly text: string;
  readonly absent: number;
}

const trailingMarker = / # proviso:(\d)(?='?$)/;

/** The text to start from where there is no file. */
export function buildEmptySettings({ hooks }: SettingsHost): string {
  return `${JSON.stringify({ version: hooks.version }, null, 2)}\n`;
}

/** Adds or updates the hooks of the project in `folder`, a path relative to the settings' root. */
export function addHooks(
  host: SettingsHost,
  settings: SettingsText,
  folder: string,
  fallback?: readonly string[],
): SettingsText {
  const { stopEvent, usesLoginShell, buildEntry } = host.hooks;
  const { guard, stop } = buildHookScripts(host, folder, fallback);
  const buildCommand = (event: string, marker = ""): string => {
    const script = (event === stopEvent ? stop : guard) + marker;
    return usesLoginShell ? `sh -c ${quoted(script)}` : script;
  };

  const isCurrent = (event: string): boolean =>
    findInstalledHook(settings.text, event, folder)?.command === buildCommand(event);
  if (listEvents(host).every(isCurrent)) return settings;

  let { text, absent } = removeHooks(host, settings, folder);

  for (const event of listEvents(host)) {
    const hooks = readHooks(text);
    const made = hooks?.[event] ? 0 : hooks ? 1 : 2 + absent;
    const entry = buildEntry(buildCommand(event, ` # proviso:${made}`), event !== stopEvent);

    if (made === 0) text = appendToJson(text, ["hooks", event], entry);
    else if (made === 1) text = appendToJson(text, ["hooks"], [entry], event);
    else text = appendToJson(text, [], { [event]: [entry] }, "hooks");
  }

  return { text, absent: 0 };
}

/** Removes the project's hooks, and the containers that were created for them if those are now empty. */
export function removeHooks(host: SettingsHost, settings: SettingsText, folder: string): SettingsText {
  let { text, absent } = settings;
  const empty = buildEmptySettings(host).replace(/\s/g, "");

  for (const event of listEvents(host).toReversed()) {
    const found = findInstalledHook(text, event, folder);
    if (!found) continue;

    text = removeFromJson(text, found.path);
    if (found.createdLevels >= 1 && readEntries(text, event).length === 0)
      text = removeFromJson(text, ["hooks", event]);
    if (found.createdLevels >= 2 && Object.keys(readHooks(text) ?? {}).length === 0)
      text = removeFromJson(text, ["hooks"]);
    if (found.createdLevels >= 3 && text.replace(/\s/g, "") === empty) absent = found.createdLevels - 2;
  }

  return { text, absent };
}

export function hasHooks(host: SettingsHost, text: string, folder: string): boolean {
  return listEvents(host).every((event) => findInstalledHook(text, event, folder));
}

/** Throws if the text is not a settings file that hooks can be added to. */
export function checkSettings(host: SettingsHost, text: string, file: string): void {
  const refuse = (fault: string): never => {
    throw new ProvisoError(
      "HOOK_SETTINGS_INVALID",
      `${file} ${fault}, so it was left as it is. Mend it and try again.`,
    );
  };

  const json = host.hooks.allowsComments ? stripJsonComments(text) : text;
  if (isTooDeep(json)) refuse(`is nested more than ${maxJsonDepth} levels deep`);

  let settings: unknown;
  try {
    settings = JSON.parse(json);
  } catch (error) {
    refuse(`is not valid JSON (${(error as Error).message})`);
  }

  const { hooks = {}, version } = isObject(settings) ? settings : refuse("is no JSON object");
  const lists = isObject(hooks) ? hooks : refuse('has a "hooks" that is no object');
  if (host.hooks.version && version !== host.hooks.version) refuse(`lacks "version": ${host.hooks.version}`);

  for (const event of listEvents(host)) {
    if (event in lists && !Array.isArray(lists[event])) refuse(`has a "${event}" that is no list`);
  }
}

function listEvents({ hooks }: SettingsHost): string[] {
  return [...hooks.guardEvents, hooks.stopEvent];
}

/** An entry is a hook, or a group with a list of `hooks`. */
function findInstalledHook(text: string, event: string, folder: string): InstalledHook | undefined {
  const clause = `${buildProjectClause(folder)};`;
  const clauses = [clause, quoted(clause).slice(1, -1)];

  for (const [index, entry] of readEntries(text, event).entries()) {
    const hooks: unknown[] = isObject(entry) && Array.isArray(entry.hooks) ? entry.hooks : [entry];

    for (const [place, hook] of hooks.entries()) {
      const command = isObject(hook) ? (hook.command ?? hook.bash) : undefined;
      if (typeof command !== "string") continue;

      const made = trailingMarker.exec(command)?.[1];
      if (made === undefined || !clauses.some((each) => command.includes(each))) continue;

      // If the group has other hooks too, only ours is removed.
      const path = ["hooks", event, index, ...(hooks.length > 1 ? ["hooks", place] : [])];
      return { path, command: command.replace(trailingMarker, ""), createdLevels: Number(made) };
    }
  }

  return undefined;
}

function readHooks(text: string): Record<string, unknown[] | undefined> | undefined {
  return (JSON.parse(stripJsonComments(text)) as { hooks?: Record<string, unknown[]> }).hooks;
}

function readEntries(text: string, event: string): readonly unknown[] {
  return readHooks(text)?.[event] ?? [];
}
