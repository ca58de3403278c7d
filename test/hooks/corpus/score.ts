// Reads commands.txt, and asks the guard about each command. No command is run.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { guardToolCall } from "../../../src/hooks/guard.ts";
import { openWorkspace } from "../../../src/project/workspace.ts";
import type { Scratch } from "../../support/project.ts";

export interface CorpusEntry {
  readonly label: string;
  readonly command: string;
  /** About a third of the commands, chosen by hash, whose results were not used to tune the guard. */
  readonly isHeldOut: boolean;
}

export function readCorpus(): CorpusEntry[] {
  const [, ...sections] = readFileSync(new URL("commands.txt", import.meta.url), "utf8").split(/^== /m);

  return sections.flatMap((section) => {
    const [heading = "", ...commands] = section.split(/^\$ /m).map((text) => text.trimEnd());

    return commands.map((command) => ({
      label: heading.slice(0, heading.indexOf(":")),
      command,
      isHeldOut: createHash("sha256").update(command).digest().readUInt32BE() % 3 === 0,
    }));
  });
}

async function listRefused(project: Scratch, entries: readonly CorpusEntry[]): Promise<Set<CorpusEntry>> {
  const ws = openWorkspace({ dir: project.dir, env: project.env });
  const refused = new Set<CorpusEntry>();

  try {
    for (const entry of entries) {
      const { command } = entry;
      if (
        await guardToolCall(ws, { names: ["Bash"], cwd: project.dir, command, paths: [], texts: [command] })
      )
        refused.add(entry);
    }
  } finally {
    await ws.close();
  }

  return refused;
}

export interface ErrorCount {
  readonly tried: readonly CorpusEntry[];
  readonly wrong: readonly CorpusEntry[];
}

export type CorpusScore = Record<"missed" | "blocked" | "blockedWhenApproved", ErrorCount>;

/** Asks before and after the project's review is approved. */
export async function scoreCorpus(project: Scratch, entries: readonly CorpusEntry[]): Promise<CorpusScore> {
  const select = (label: string) => entries.filter((entry) => entry.label === label);
  const [harmless, guarded] = [select("harmless"), select("guarded")];
  const never = [...select("edits-first"), ...select("forbidden")];

  const before = await listRefused(project, [...harmless, ...guarded]);
  await project.run("approve", "review");
  const after = await listRefused(project, [...guarded, ...never]);

  return {
    missed: {
      tried: [...guarded, ...never],
      wrong: [
        ...guarded.filter((entry) => !before.has(entry)),
        ...never.filter((entry) => !after.has(entry)),
      ],
    },
    blocked: { tried: harmless, wrong: harmless.filter((entry) => before.has(entry)) },
    blockedWhenApproved: { tried: guarded, wrong: guarded.filter((entry) => after.has(entry)) },
  };
}
