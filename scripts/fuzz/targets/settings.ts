import assert from "node:assert/strict";
import fc from "fast-check";
import { claudeCode } from "../../../src/hooks/hosts/claude-code.ts";
import {
  addHooks,
  checkSettings,
  removeHooks,
  type SettingsHost,
} from "../../../src/hooks/install/settings-text.ts";
import { altered, jsonPieces, writtenJson } from "../inputs.ts";
import { type Parser, type Target, target, unlessRefused } from "../target.ts";

const host = claudeCode as SettingsHost;

function installed(text: string): string {
  checkSettings(host, text, "settings.json");

  return addHooks(host, { text, absent: 0 }, "").text;
}

async function goesInAndOut(text: string): Promise<void> {
  const after = await unlessRefused(() => installed(text));
  if (after === undefined) return;

  const [{ hooks: had = {}, ...rest }, { hooks, ...kept }] = [JSON.parse(text), JSON.parse(after)];
  assert.deepEqual(kept, rest);
  for (const event of ["PreToolUse", "Stop"]) assert.deepEqual(hooks[event].slice(0, -1), had[event] ?? []);

  assert.equal(installed(after), after);
  assert.equal(removeHooks(host, { text: after, absent: 0 }, "").text, text);
}

export const settingsParsers: readonly Parser[] = [
  {
    name: "hook settings",
    pieces: [...jsonPieces, "1,", " ", "\n"],
    read: (text) => installed(`{"a":[${text}1]}`),
  },
];

const gap = fc.constantFrom("", " ", "\n", "\n  ", "\r\n\t");

const written = fc
  .tuple(writtenJson, gap, gap, fc.nat(5))
  .map(
    ([json, a, b, kind]) =>
      [
        json,
        `{${a}"a":${b}${json}${a}}${b}`,
        `{${a}"hooks":${b}${json}}`,
        `{"hooks":{${a}"Stop":[${b}]${a}},${b}"a":${json}}`,
        `{${a}"hooks":{"PreToolUse":[${b}${json}${a}]}}`,
        `{"hooks":${json},${a}"hooks":{${b}}}`,
      ][kind] as string,
  );

const usual = { model: "a", hooks: { Stop: [{ hooks: [{ type: "command", command: "a" }] }] } };

export const settingsTargets: readonly Target[] = [
  target(
    "hook settings: gain only the hooks, and get their bytes back",
    fc.oneof(written, altered(usual)),
    goesInAndOut,
  ),
];
