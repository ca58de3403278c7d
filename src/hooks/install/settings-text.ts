// Adds proviso's hooks to the text of Claude Code's settings.json, and removes them. It touches no file.

import { ProvisoError } from "../../core/error.ts";
import { isObject } from "../../core/json.ts";
import { isTooDeep, maxJsonDepth } from "../../core/json-depth.ts";
import { appendToJson, type JsonPath, removeFromJson } from "./json-splice.ts";
import { buildLauncher, quoted } from "./launcher.ts";

type HookEvent = (typeof events)[number];

interface InstalledHook {
  readonly path: JsonPath;
  readonly command: string;
  /**
   * How many containers the install created: 1 is the event's list, 2 adds `hooks`, 3 the file and 4 its
   * folder. It is stored in the command's trailing comment, so that uninstalling removes them again.
   */
  readonly createdLevels: number;
}

/** The text of a settings file. `absent` is 1 if there is no file, and 2 if there is no folder either. */
export interface ClaudeSettings {
  readonly text: string;
  readonly absent: number;
}

const events = ["PreToolUse", "Stop"] as const;
const timeoutSeconds = 60;
export const deadlineSeconds = 50;
const trailingMarker = / # proviso:(\d)$/;

/** Adds or updates the hooks of the project in `folder`, a path relative to the settings' root. */
export function addHooks(
  settings: ClaudeSettings,
  folder: string,
  fallback?: readonly string[],
): ClaudeSettings {
  const start = buildLauncher(`"\${CLAUDE_PROJECT_DIR:-.}"`, folder, fallback);
  const commands = { PreToolUse: buildGuardCommand(start), Stop: `${start}; "$@" stop || exit 1` };
  const isCurrent = (event: HookEvent): boolean =>
    findInstalledHook(settings.text, event, folder)?.command === commands[event];
  if (events.every(isCurrent)) return settings;

  let { text, absent } = removeHooks(settings, folder);

  for (const event of events) {
    const hooks = readHooks(text);
    const made = hooks?.[event] ? 0 : hooks ? 1 : 2 + absent;
    const hook = {
      type: "command",
      command: `${commands[event]} # proviso:${made}`,
      timeout: timeoutSeconds,
    };
    const group = event === "Stop" ? { hooks: [hook] } : { matcher: "*", hooks: [hook] };

    if (made === 0) text = appendToJson(text, ["hooks", event], group);
    else if (made === 1) text = appendToJson(text, ["hooks"], [group], event);
    else text = appendToJson(text, [], { [event]: [group] }, "hooks");
  }

  return { text, absent: 0 };
}

/** Removes the project's hooks, and the containers that were created for them if those are now empty. */
export function removeHooks(settings: ClaudeSettings, folder: string): ClaudeSettings {
  let { text, absent } = settings;

  for (const event of events.toReversed()) {
    const found = findInstalledHook(text, event, folder);
    if (!found) continue;

    text = removeFromJson(text, found.path);
    if (found.createdLevels >= 1 && readHookGroups(text, event).length === 0)
      text = removeFromJson(text, ["hooks", event]);
    if (found.createdLevels >= 2 && Object.keys(readHooks(text) ?? {}).length === 0)
      text = removeFromJson(text, ["hooks"]);
    if (found.createdLevels >= 3 && text.trim() === "{}") absent = found.createdLevels - 2;
  }

  return { text, absent };
}

/** Throws if the text is not a settings file that hooks can be added to. */
export function checkSettings(text: string, file: string): void {
  const refuse = (fault: string): never => {
    throw new ProvisoError(
      "HOOK_SETTINGS_INVALID",
      `${file} ${fault}, so it was left as it is. Mend it and try again.`,
    );
  };

  if (isTooDeep(text)) refuse(`is nested more than ${maxJsonDepth} levels deep`);

  let settings: unknown;
  try {
    settings = JSON.parse(text);
  } catch (error) {
    refuse(`is not valid JSON (${(error as Error).message})`);
  }

  const { hooks = {} } = isObject(settings) ? settings : refuse("is no JSON object");
  const lists = isObject(hooks) ? hooks : refuse('has a "hooks" that is no object');

  for (const event of events) {
    if (event in lists && !Array.isArray(lists[event])) refuse(`has a "${event}" that is no list`);
  }
}

/**
 * Claude Code blocks a call only on exit code 2, and allows it after a crash or a timeout. This shell wrapper
 * turns those into a 2 as well.
 */
function buildGuardCommand(start: string): string {
  const failed =
    "proviso is not installed, crashed or took too long, so this call is blocked. Ask a person to check it.";

  return [
    start,
    "exec 3<&0",
    '"$@" guard <&3 & guard=$!',
    `(sleep ${deadlineSeconds} & trap 'kill $!; exit' TERM; wait $! && kill -9 $guard) >/dev/null 2>&1 3<&- & timer=$!`,
    "wait $guard",
    "code=$?",
    "kill $timer 2>/dev/null",
    `case $code in 0 | 2) exit $code;; esac`,
    `echo ${quoted(failed)} >&2`,
    "exit 2",
  ].join("; ");
}

function findInstalledHook(text: string, event: HookEvent, folder: string): InstalledHook | undefined {
  for (const [index, group] of readHookGroups(text, event).entries()) {
    const hooks: unknown[] = isObject(group) && Array.isArray(group.hooks) ? group.hooks : [];

    for (const [place, hook] of hooks.entries()) {
      const command = isObject(hook) && typeof hook.command === "string" ? hook.command : "";
      const made = trailingMarker.exec(command)?.[1];
      if (made === undefined || !command.includes(`dir="$root"/${quoted(folder || ".")};`)) continue;

      // If the group has other hooks too, only ours is removed.
      const path = ["hooks", event, index, ...(hooks.length > 1 ? ["hooks", place] : [])];
      return { path, command: command.replace(trailingMarker, ""), createdLevels: Number(made) };
    }
  }

  return undefined;
}

function readHooks(text: string): Record<string, unknown[] | undefined> | undefined {
  return (JSON.parse(text) as { hooks?: Record<string, unknown[]> }).hooks;
}

function readHookGroups(text: string, event: HookEvent): readonly unknown[] {
  return readHooks(text)?.[event] ?? [];
}
