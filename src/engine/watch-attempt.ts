// What happened to the files that an attempt is about, while it ran.
import { digestOfJson } from "../core/digest.ts";
import { listed } from "../core/words.ts";
import { changedKeys } from "../gates/drift.ts";
import type { Bound, Subject } from "../gates/subject-set.ts";
import { isRefusal, subjectsOf } from "../journal/decisions.ts";
import type { Grant, Observation } from "../journal/events.ts";
import { scopeOf } from "../journal/scope.ts";
import { stepState } from "../journal/state.ts";
import { coveredBy } from "../rules/decision-in-force.ts";
import { isFileEntry, renderBinds } from "../subjects/entries.ts";
import { escapeGlob } from "../subjects/escape.ts";
import { listTouched, readVersions } from "../subjects/file-versions.ts";
import { keyOfPath, pathOfKey } from "../subjects/keys.ts";
import { parseBind } from "../workflow/document.ts";
import type { GateStep } from "../workflow/plan.ts";
import { stepOf } from "../workflow/structure.ts";
import { MissingValue } from "../workflow/template.ts";
import type { Unit } from "./action-context.ts";
import type { Approval } from "./approval.ts";
import { type Drive, survey } from "./drive.ts";

type FileFindings = Pick<Observation, "touched" | "restored" | "unproven" | "edited">;

/** Call it just before the attempt, and call what it gives once the attempt is complete. */
export async function watchAttempt(
  drive: Drive,
  unit: Unit,
  checked: Bound | undefined,
  approval: Approval | undefined,
): Promise<() => FileFindings | Promise<FileFindings>> {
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

/** An effect may well rebuild a file that it only names, so for those the same bytes are no edit. */
async function watchEffect(
  drive: Drive,
  unit: Unit,
  { subjects }: Approval,
): Promise<() => Promise<FileFindings>> {
  const allowed = await listAllowedChanges(drive, unit);
  const watched = [...subjects].filter(([key, { mayChange }]) => !mayChange && !allowed.has(key));
  const versions = readVersions(
    drive.dir,
    watched.map(([key]) => key),
  );

  return async () => {
    const look = drive.files.look();
    const edited: string[] = [];

    for (const key of listTouched(drive.dir, versions, "mtimeMs")) {
      const { implied, digest } = subjects.get(key) as Subject;
      const path = pathOfKey(key) as string;
      const now = implied && (await look.expand([{ kind: "path", text: escapeGlob(path) }])).files.get(path);
      if (now?.digest !== digest) edited.push(key);
    }

    return edited.length > 0 ? { edited } : {};
  };
}

/** After a crash nobody has watched the files. Then those that differ from the approval now may have shipped. */
export async function hasApprovalChanged(drive: Drive, unit: Unit, grant: Grant): Promise<boolean> {
  const { state } = drive.ledger;
  const decision = state.decisions.get(grant.gate);
  if (decision?.event.seq !== grant.decision) return true;

  const { found } = await (await survey(drive)).gate(stepOf(state.plan, grant.gate) as GateStep);
  const allowed = await listAllowedChanges(drive, unit);

  return Object.entries(subjectsOf(decision)).some(([key, digest]) => {
    const now = found.get(key);
    return pathOfKey(key) !== undefined && !allowed.has(key) && !now?.mayChange && now?.digest !== digest;
  });
}

/** The programs and scripts of the step's probe that are not as the granting gate approved them. */
export async function listChangedProbeFiles(
  drive: Drive,
  { step, item }: Unit,
  grant: Grant,
): Promise<string[]> {
  const { state } = drive.ledger;
  const { compileMatcher } = await import("../subjects/effect-files.ts");
  const { renderProbe } = await import("../subjects/step-commands.ts");
  const { listProbePrograms } = await import("../subjects/trace-scripts.ts");
  const look = drive.files.look();
  const root = look.root ?? drive.dir;
  const programs = await listProbePrograms(renderProbe(step, scopeOf(state, step, item?.value)), look, root);
  if (programs.length === 0) return [];

  const decision = state.decisions.get(grant.gate);
  const approved = decision && !isRefusal(decision.event.decision) ? subjectsOf(decision) : {};
  const bound = await (await survey(drive)).gate(stepOf(state.plan, grant.gate) as GateStep);
  const isProgram = compileMatcher(root, programs);

  return changedKeys(approved, coveredBy(state, decision, bound).subjects).filter((key) => {
    const path = pathOfKey(key);
    return path !== undefined && isProgram(path);
  });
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
