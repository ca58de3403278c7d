// A saved copy of the project's state, so that a hook verifies only the events that came after it. It is a cache:
// if it is missing, damaged or from another release, the journal is read from the start.

import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SpendLedger, type SpendRecords } from "../budgets/ledger.ts";
import { computeDigest } from "../core/digest.ts";
import { parsePacked, stringifyPacked } from "../core/packed-json.ts";
import { version } from "../core/version.ts";
import type { ProjectState } from "../journal/project.ts";
import { ifPossible, privateFile } from "../store/files.ts";

interface Checkpoint extends Omit<ProjectState, "spendLedger"> {
  readonly version: string;
  readonly spending: SpendRecords;
}

/** The file starts with the digest of the rest. */
const digestLength = computeDigest("").length;

export function readCheckpoint(home: string): ProjectState | undefined {
  try {
    const file = readFileSync(getCheckpointPath(home));
    const body = file.subarray(digestLength);
    if (file.toString("latin1", 0, digestLength) !== computeDigest(body)) return undefined;

    const { version: writtenBy, spending, ...state } = parsePacked(body.toString()) as Checkpoint;

    return writtenBy === version ? { ...state, spendLedger: SpendLedger.restore(spending) } : undefined;
  } catch {
    return undefined;
  }
}

export function writeCheckpoint(home: string, { spendLedger, ...state }: ProjectState): void {
  const checkpoint: Checkpoint = { ...state, version, spending: spendLedger.save() };
  const body = stringifyPacked(checkpoint);
  const draft = `${getCheckpointPath(home)}.${process.pid}`;

  ifPossible(() => {
    try {
      writeFileSync(draft, computeDigest(body) + body, privateFile);
      renameSync(draft, getCheckpointPath(home));
    } finally {
      rmSync(draft, { force: true });
    }
  });
}

function getCheckpointPath(home: string): string {
  return join(home, "checkpoint");
}
