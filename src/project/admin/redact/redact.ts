// `proviso redact`: a person removes stored content. The removal is recorded in the project's journal, so
// that `audit` accepts that the content is gone.

import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import { getContextCacheFolder } from "../../../context/host/source.ts";
import type { Digest } from "../../../core/digest.ts";
import { ProvisoError } from "../../../core/error.ts";
import { isWithin } from "../../../core/paths.ts";
import { clearCache, getCacheFolder } from "../../../documents/disk-cache.ts";
import { readProject } from "../../../engine/project-reader.ts";
import { createMasker } from "../../../process/mask.ts";
import type { Store } from "../../../store/store.ts";
import { keyToPath } from "../../../subjects/keys.ts";
import { findSecretValues } from "../../../workflow/environment.ts";
import { prepareComment } from "../../commands/comment.ts";
import { appendToProject } from "../../runs/project-journal.ts";
import { type RunChoice, resolveRunId } from "../../runs/select.ts";
import { assertHuman, getCurrentStore, type Workspace } from "../../workspace.ts";
import { type ContentReference, listContentReferences } from "./references.ts";
import { createSensitivityScanner } from "./sensitive.ts";

export interface RedactOptions extends RunChoice {
  /** Files or folders, absolute or relative to the project. Every stored version of them is removed. */
  readonly paths?: readonly string[];
  readonly digests?: readonly Digest[];
  /** The steps whose logs, transcripts and results are removed. */
  readonly logs?: readonly string[];
  /** Removes everything that is outside the project, is named like a credential, or holds a secret. */
  readonly sensitive?: boolean;
  readonly comment?: string;
  readonly dryRun?: boolean;
}

export interface RedactView {
  /** `name` is a subject's key, or names the step and run that a log belongs to. */
  readonly removed: readonly { readonly digest: Digest; readonly name: string }[];
  /** The steps whose events still hold some of their output, because a journal is never rewritten. */
  readonly quoted: readonly { readonly run: string; readonly step: string }[];
  /** The declared secrets that `sensitive` could not search for, since they are not set. */
  readonly unset: readonly string[];
  readonly dry_run: boolean;
}

interface Target {
  /** Describes the target in the error for one that matches nothing. */
  readonly what: string;
  matches(reference: ContentReference): boolean;
}

export async function redact(ws: Workspace, options: RedactOptions): Promise<RedactView> {
  const { dryRun = false } = options;
  assertHuman(ws, "remove stored content", "proviso redact");

  const targets = buildTargets(ws.dir, options);
  const store = await getCurrentStore(ws);
  if (!store) throw new ProvisoError("CONTENT_NOT_FOUND", "This project has no runs, so nothing is stored.");

  const { chosen, unset } = await selectContent(ws, store, targets, options);
  const named = new Map(chosen.map((reference) => [reference.digest, describeReference(reference)]));
  const absent = new Set(await store.blobs.missing([...named.keys()]));
  const removed = [...named]
    .filter(([digest]) => !absent.has(digest))
    .map(([digest, name]) => ({ digest, name }));

  if (!dryRun) {
    const plans = [...new Set(chosen.map(({ plan }) => plan))];
    const comment = prepareComment(
      createMasker(plans.flatMap((plan) => findSecretValues(ws.env, plan))),
      options.comment,
    );

    await remove(
      ws,
      removed.map(({ digest }) => digest),
      comment,
    );
  }

  return { removed, quoted: listQuotedSteps(chosen), unset, dry_run: dryRun };
}

function buildTargets(
  dir: string,
  { paths = [], digests = [], logs = [], sensitive }: RedactOptions,
): Target[] {
  if (paths.length + digests.length + logs.length === 0 && !sensitive) {
    throw new ProvisoError("USAGE", "Say what to remove: a path, a digest, `--log STEP` or `--sensitive`.");
  }

  const isAt = (path: string, reference: ContentReference): boolean => {
    const file = reference.kind === "subject" ? keyToPath(reference.key) : undefined;

    return file !== undefined && isWithin(resolve(dir, path), resolve(dir, file));
  };

  return [
    ...paths.map(
      (path): Target => ({ what: `a file at ${path}`, matches: (reference) => isAt(path, reference) }),
    ),
    ...digests.map((wanted): Target => ({ what: wanted, matches: ({ digest }) => digest === wanted })),
    ...logs.map(
      (step): Target => ({
        what: `a log of the step ${step}`,
        matches: (reference) => reference.kind === "log" && reference.step === step,
      }),
    ),
  ];
}

async function selectContent(
  ws: Workspace,
  store: Store,
  targets: readonly Target[],
  { run, sensitive }: RedactOptions,
): Promise<{ chosen: ContentReference[]; unset: string[] }> {
  const only = run === undefined ? undefined : await resolveRunId(ws, { run });
  const scanner = createSensitivityScanner(ws, store.blobs);
  const unmatched = new Set(targets);
  const chosen: ContentReference[] = [];

  for await (const reference of listContentReferences(store)) {
    if (only !== undefined && reference.run !== only) continue;

    const matching = targets.filter((target) => target.matches(reference));
    for (const target of matching) unmatched.delete(target);
    if (matching.length > 0 || (sensitive && (await scanner.isSensitive(reference)))) chosen.push(reference);
  }

  const [missed] = unmatched;
  if (!missed) return { chosen, unset: [...scanner.unset].sort() };

  throw new ProvisoError(
    "CONTENT_NOT_FOUND",
    `${only ? `Run ${only} does not name` : "No run names"} ${missed.what}, so nothing was redacted. Check its spelling.`,
  );
}

/** The removal is recorded first, so that a crash never leaves content missing without a record. */
async function remove(ws: Workspace, digests: readonly Digest[], comment: string | undefined): Promise<void> {
  const { store } = await ws.openEngine();
  const { home } = ws;

  await appendToProject(store, ws.actor, ({ redacted }) => {
    const fresh = digests.filter((digest) => !redacted.has(digest));

    return fresh.length > 0 ? { type: "content_redacted", digests: fresh, comment } : undefined;
  });

  await clearCache(getCacheFolder(home), false);
  await rm(getContextCacheFolder(home), { recursive: true, force: true });

  // Erasing all that was ever redacted also finishes an earlier command that was interrupted.
  await store.blobs.erase([...(await readProject(store)).redacted]);
}

function describeReference(reference: ContentReference): string {
  return reference.kind === "subject"
    ? reference.key
    : `the output of ${reference.step} in run ${reference.run}`;
}

function listQuotedSteps(references: readonly ContentReference[]): RedactView["quoted"] {
  const quoted = references.flatMap((reference) =>
    reference.kind === "log" && reference.isQuoted ? [{ run: reference.run, step: reference.step }] : [],
  );

  return [...new Map(quoted.map((place) => [`${place.run} ${place.step}`, place])).values()];
}
