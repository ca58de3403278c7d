// Reads the command lines of the processes that this one descends from.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const maxDepth = 16;

/** The words of the nearest ancestor that passes the test. Outside Linux, a word with spaces counts as several. */
export function findAncestorCommand(
  test: (words: readonly string[]) => boolean,
): readonly string[] | undefined {
  let ancestor = readProcess(process.ppid);

  for (let depth = 0; ancestor && depth < maxDepth; depth += 1) {
    if (test(ancestor.words)) return ancestor.words;
    ancestor = ancestor.parent > 1 ? readProcess(ancestor.parent) : undefined;
  }

  return undefined;
}

/** `undefined` if it has ended, or is hidden from this user. */
function readProcess(pid: number): { parent: number; words: string[] } | undefined {
  try {
    if (process.platform === "linux") {
      const [, parent] = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "latin1")) ?? [];
      return { parent: Number(parent), words: readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0") };
    }

    const line = execFileSync("/bin/ps", ["-ww", "-o", "ppid=,args=", "-p", String(pid)], {
      encoding: "utf8",
    });
    const [parent, ...words] = line.trim().split(/\s+/);

    return { parent: Number(parent), words };
  } catch {
    return undefined;
  }
}
