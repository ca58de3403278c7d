// Lists proviso's script in lefthook's configuration. It is a script, since lefthook skips a command when a
// push changes no file, as a deletion or a rewrite may.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isMap, parseDocument } from "yaml";
import { replaceFile } from "../../subjects/replace-file.ts";
import { lefthookConfigs, lefthookScript } from "../hosts/git.ts";
import { notInstalledError } from "./installer.ts";

export interface Lefthook {
  readonly config: string;
  readonly script: string;
  readonly isRegistered: boolean;
}

const keys = ["pre-push", "scripts", lefthookScript];
const options = "{ runner: sh, use_stdin: true }";
/** Ends each line that proviso adds, so that it can be removed again. */
const marker = " # proviso";

export function findLefthook(top: string): Lefthook | undefined {
  const config = lefthookConfigs.map((name) => join(top, name)).find((file) => existsSync(file));
  if (config === undefined) return undefined;

  const text = readFileSync(config, "utf8");
  const folder = /^[\s"{]*source_dir["' ]*[:=] *["']?([^"'\s,#]+)/m.exec(text)?.[1] ?? ".lefthook";

  return {
    config,
    script: join(top, folder, "pre-push", lefthookScript),
    isRegistered: text.split("\n").some((line) => line.split("#")[0]?.includes(lefthookScript)),
  };
}

/** Adds whole lines and changes no others. Returns whether the file changed. */
export function registerScript({ config, isRegistered }: Lefthook): boolean {
  if (isRegistered) return false;

  const text = readFileSync(config, "utf8");
  const edited = /\.ya?ml$/.test(config) ? insertLines(text) : undefined;
  if (edited === undefined) {
    throw notInstalledError(
      `proviso cannot edit ${config}. Under pre-push and scripts, add "${lefthookScript}" with ${options}. Then install again.`,
    );
  }

  replaceFile(config, Buffer.from(edited));
  return true;
}

/** Removes the added lines, except a key under which the user has put something since. */
export function unregisterScript({ config }: Lefthook): boolean {
  const before = readFileSync(config, "utf8");
  let text = before;

  for (const [depth, key] of [...keys.entries()].toReversed()) {
    const isEmpty = key === lefthookScript || parseDocument(text).getIn(keys.slice(0, depth + 1)) == null;
    const isAdded = (line: string): boolean =>
      line.trim().startsWith(`${key}:`) && line.trim().endsWith(marker);

    if (isEmpty)
      text = text
        .split(/(?<=\n)/)
        .filter((line) => !isAdded(line))
        .join("");
  }

  if (text !== before) replaceFile(config, Buffer.from(text));
  return text !== before;
}

/** `undefined` if lines cannot be added without changing the meaning, as in a flow-style map. */
function insertLines(text: string): string | undefined {
  const document = parseDocument(text);
  if (document.errors.length > 0) return undefined;

  const depth = keys.findIndex((_, index) => !document.hasIn(keys.slice(0, index + 1)));
  const parent = document.getIn(keys.slice(0, depth), true);
  const eol = text.includes("\r\n") ? "\r\n" : "\n";

  // The lines go before the first key of the deepest map that exists, or else at the end of the file.
  const first = depth > 0 && isMap(parent) ? parent.range?.[0] : undefined;
  const at = first === undefined ? text.length : text.lastIndexOf("\n", first) + 1;
  const indent = " ".repeat(first === undefined ? 0 : first - at);
  const lines = keys
    .slice(depth)
    .map(
      (key, level) => `${indent}${"  ".repeat(level)}${key}:${key === lefthookScript ? ` ${options}` : ""}`,
    );
  const gap = /[^\n]$/.test(text.slice(0, at)) ? eol : "";
  const edited = text.slice(0, at) + gap + lines.map((line) => line + marker + eol).join("") + text.slice(at);

  const result = parseDocument(edited);
  if (result.errors.length > 0 || !result.hasIn(keys)) return undefined;

  result.deleteIn(keys.slice(0, depth + 1));
  return isDeepStrictEqual(result.toJS(), document.toJS() ?? {}) ? edited : undefined;
}
