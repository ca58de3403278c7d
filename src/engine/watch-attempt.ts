// What happened to the files that an attempt is about, while it ran.
import { digestOfJson } from "../core/digest.ts";
import { listed } from "../core/words.ts";
import type { Observation } from "../journal/events.ts";
import { scopeOf } from "../journal/scope.ts";
import { stepState } from "../journal/state.ts";
import type { Bound } from "../subjects/bound.ts";
import { isFileEntry, renderBinds } from "../subjects/entries.ts";
import { listTouched, readVersions } from "../subjects/file-versions.ts";
import { keyOfPath } from "../subjects/keys.ts";
import { parseBind } from "../workflow/document.ts";
import { MissingValue } from "../workflow/template.ts";
import type { Approval } from "./approval.ts";
import type { Unit } from "./bench.ts";
import type { Drive } from "./drive.ts";

type FileFindings = Pick<Observation, "touched" | "restored" | "unproven" | "edited">;

/** Call it just before the attempt, and call what it gives once the attempt is complete. */
export async function watchAttempt(
  drive: Drive,
  unit: Unit,
  checked: Bound | undefined,
  approval: Approval | undefined,
): Promise<() => FileFindings> {
  if (approval) return watchEffect(drive, unit, approval);

  return checked ? watchCheck(drive, unit, checked) : () => ({});
}

/** A check that writes the same files on two attempts in a row writes them itself, which spoils nothing. */
function watchCheck({ dir, ledger }: Drive, { step, item }: Unit, checked: Bound): () => FileFindings {
  const versions = readVersions(dir, checked.found.keys());
  const lastTouched = stepState(ledger.state, step.id).latest.get(item?.key ?? "")?.observation?.touched;

  return () => {
    const files = listTouched(dir, versions, "ctimeMs");
    if (files.length === 0) return {};

    const touched = digestOfJson(files);
    if (touched === lastTouched) return { touched };

    return {
      touched,
      restored: true,
      unproven: `it proved nothing, since ${listed(files)} changed while it ran`,
    };
  };
}

async function watchEffect(drive: Drive, unit: Unit, { watched }: Approval): Promise<() => FileFindings> {
  const allowed = await listAllowedChanges(drive, unit);
  const versions = readVersions(
    drive.dir,
    watched.filter((key) => !allowed.has(key)),
  );

  return () => {
    const edited = listTouched(drive.dir, versions, "mtimeMs");

    return edited.length > 0 ? { edited } : {};
  };
}

async function listAllowedChanges(
  { ledger, files }: Drive,
  { step, item }: Unit,
): Promise<ReadonlySet<string>> {
  if (step.changes.length === 0) return new Set();

  try {
    const entries = renderBinds(step.changes.map(parseBind), scopeOf(ledger.state, step, item?.value));
    const expansion = await files.look().expand(entries.filter(isFileEntry));

    return new Set(Array.from(expansion.files.keys(), keyOfPath));
  } catch (error) {
    if (error instanceof MissingValue) return new Set();
    throw error;
  }
}
