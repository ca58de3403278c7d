import { ProvisoError } from "../core/error.ts";
import { isObject } from "../core/json.ts";
import { isTooDeep, maxJsonDepth } from "../core/json-depth.ts";
import { append, type Path, remove } from "./json-splice.ts";
import { launcher, quoted } from "./launcher.ts";

type Event = (typeof events)[number];

interface Installed {
  readonly path: Path;
  readonly command: string;
  /** How many of the list, `hooks`, the file and its folder were made for it, and so go with it. */
  readonly made: number;
}

/** The text of a settings file. `absent` is 1 if there is no file, and 2 if there is no folder either. */
export interface Settings {
  readonly text: string;
  readonly absent: number;
}

const events = ["PreToolUse", "Stop"] as const;
const timeoutSeconds = 60;
export const deadlineSeconds = 50;
const mark = / # proviso:(\d)$/;

export function withHooks(settings: Settings, folder: string, fallback?: readonly string[]): Settings {
  const start = launcher(`"\${CLAUDE_PROJECT_DIR:-.}"`, folder, fallback);
  const commands = { PreToolUse: guardCommand(start), Stop: `${start}; "$@" stop || exit 1` };
  const isCurrent = (event: Event): boolean =>
    installed(settings.text, event, folder)?.command === commands[event];
  if (events.every(isCurrent)) return settings;

  let { text, absent } = withoutHooks(settings, folder);

  for (const event of events) {
    const hooks = hooksOf(text);
    const made = hooks?.[event] ? 0 : hooks ? 1 : 2 + absent;
    const hook = {
      type: "command",
      command: `${commands[event]} # proviso:${made}`,
      timeout: timeoutSeconds,
    };
    const group = event === "Stop" ? { hooks: [hook] } : { matcher: "*", hooks: [hook] };

    if (made === 0) text = append(text, ["hooks", event], group);
    else if (made === 1) text = append(text, ["hooks"], [group], event);
    else text = append(text, [], { [event]: [group] }, "hooks");
  }

  return { text, absent: 0 };
}

export function withoutHooks(settings: Settings, folder: string): Settings {
  let { text, absent } = settings;

  for (const event of events.toReversed()) {
    const found = installed(text, event, folder);
    if (!found) continue;

    text = remove(text, found.path);
    if (found.made >= 1 && groupsOf(text, event).length === 0) text = remove(text, ["hooks", event]);
    if (found.made >= 2 && Object.keys(hooksOf(text) ?? {}).length === 0) text = remove(text, ["hooks"]);
    if (found.made >= 3 && text.trim() === "{}") absent = found.made - 2;
  }

  return { text, absent };
}

/** Refuses a file that Claude Code could not take hooks from. */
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

/** Claude Code lets a call through on any exit but 2, and on a timeout. So the shell itself turns both into a 2. */
function guardCommand(start: string): string {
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

function installed(text: string, event: Event, folder: string): Installed | undefined {
  for (const [index, group] of groupsOf(text, event).entries()) {
    const hooks: unknown[] = isObject(group) && Array.isArray(group.hooks) ? group.hooks : [];

    for (const [place, hook] of hooks.entries()) {
      const command = isObject(hook) && typeof hook.command === "string" ? hook.command : "";
      const made = mark.exec(command)?.[1];
      if (made === undefined || !command.includes(`dir="$root"/${quoted(folder || ".")};`)) continue;

      // A hook that someone has added to the same group stays.
      const path = ["hooks", event, index, ...(hooks.length > 1 ? ["hooks", place] : [])];
      return { path, command: command.replace(mark, ""), made: Number(made) };
    }
  }

  return undefined;
}

function hooksOf(text: string): Record<string, unknown[] | undefined> | undefined {
  return (JSON.parse(text) as { hooks?: Record<string, unknown[]> }).hooks;
}

function groupsOf(text: string, event: Event): readonly unknown[] {
  return hooksOf(text)?.[event] ?? [];
}
