// `proviso redact`: a person removes stored content. The removal is recorded in the project's journal, so
// that `audit` accepts that the content is gone.

import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { contextCacheIn } from "../../../context/host/source.ts";
import type { Digest } from "../../../core/digest.ts";
import { ProvisoError } from "../../../core/error.ts";
import { cacheFolderIn, clearCache } from "../../../documents/disk-cache.ts";
import { readProject } from "../../../engine/project-reader.ts";
import { masker } from "../../../process/mask.ts";
import type { Store } from "../../../store/store.ts";
import { pathOfKey } from "../../../subjects/keys.ts";
import { isWithin } from "../../../subjects/paths.ts";
import { findSecretValues } from "../../../workflow/environment.ts";
import { commentFrom } from "../../commands/comment.ts";
import { homeName } from "../../locate.ts";
import { appendToProject } from "../../runs/project-journal.ts";
import { type RunChoice, runIdOf } from "../../runs/select.ts";
import { currentStore, demandHuman, type Workspace } from "../../workspace.ts";
import { listMentions, type Mention } from "./inventory.ts";
import { screenFor } from "./screen.ts";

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
  matches(mention: Mention): boolean;
}

export async function redact(ws: Workspace, options: RedactOptions): Promise<RedactView> {
  const { dryRun = false } = options;
  demandHuman(ws, "remove stored content", "proviso redact");

  const targets = targetsOf(ws.dir, options);
  const store = await currentStore(ws);
  if (!store) throw new ProvisoError("CONTENT_NOT_FOUND", "This project has no runs, so nothing is stored.");

  const { chosen, unset } = await choose(ws, store, targets, options);
  const named = new Map(chosen.map((mention) => [mention.digest, nameOf(mention)]));
  const absent = new Set(await store.blobs.missing([...named.keys()]));
  const removed = [...named]
    .filter(([digest]) => !absent.has(digest))
    .map(([digest, name]) => ({ digest, name }));

  if (!dryRun) {
    const plans = [...new Set(chosen.map(({ plan }) => plan))];
    const comment = commentFrom(
      masker(plans.flatMap((plan) => findSecretValues(ws.env, plan))),
      options.comment,
    );

    await remove(
      ws,
      removed.map(({ digest }) => digest),
      comment,
    );
  }

  return { removed, quoted: quotedAmong(chosen), unset, dry_run: dryRun };
}

function targetsOf(dir: string, { paths = [], digests = [], logs = [], sensitive }: RedactOptions): Target[] {
  if (paths.length + digests.length + logs.length === 0 && !sensitive) {
    throw new ProvisoError("USAGE", "Say what to remove: a path, a digest, `--log STEP` or `--sensitive`.");
  }

  const isAt = (path: string, mention: Mention): boolean => {
    const file = mention.kind === "subject" ? pathOfKey(mention.key) : undefined;

    return file !== undefined && isWithin(resolve(dir, path), resolve(dir, file));
  };

  return [
    ...paths.map(
      (path): Target => ({ what: `a file at ${path}`, matches: (mention) => isAt(path, mention) }),
    ),
    ...digests.map((wanted): Target => ({ what: wanted, matches: ({ digest }) => digest === wanted })),
    ...logs.map(
      (step): Target => ({
        what: `a log of the step ${step}`,
        matches: (mention) => mention.kind === "log" && mention.step === step,
      }),
    ),
  ];
}

async function choose(
  ws: Workspace,
  store: Store,
  targets: readonly Target[],
  { run, sensitive }: RedactOptions,
): Promise<{ chosen: Mention[]; unset: string[] }> {
  const only = run === undefined ? undefined : await runIdOf(ws, { run });
  const screen = screenFor(ws, store.blobs);
  const unmatched = new Set(targets);
  const chosen: Mention[] = [];

  for await (const mention of listMentions(store)) {
    if (only !== undefined && mention.run !== only) continue;

    const matching = targets.filter((target) => target.matches(mention));
    for (const target of matching) unmatched.delete(target);
    if (matching.length > 0 || (sensitive && (await screen.isSensitive(mention)))) chosen.push(mention);
  }

  const [missed] = unmatched;
  if (!missed) return { chosen, unset: [...screen.unset].sort() };

  throw new ProvisoError(
    "CONTENT_NOT_FOUND",
    `${only ? `Run ${only} does not name` : "No run names"} ${missed.what}, so nothing was redacted. Check its spelling.`,
  );
}

/** The removal is recorded first, so that a crash never leaves content missing without a record. */
async function remove(ws: Workspace, digests: readonly Digest[], comment: string | undefined): Promise<void> {
  const { store } = await ws.site();
  const home = join(ws.dir, homeName);

  await appendToProject(store, ws.actor, ({ redacted }) => {
    const fresh = digests.filter((digest) => !redacted.has(digest));

    return fresh.length > 0 ? { type: "content_redacted", digests: fresh, comment } : undefined;
  });

  await clearCache(cacheFolderIn(home), false);
  await rm(contextCacheIn(home), { recursive: true, force: true });

  // Erasing all that was ever redacted also finishes an earlier command that was interrupted.
  await store.blobs.erase([...(await readProject(store)).redacted]);
}

function nameOf(mention: Mention): string {
  return mention.kind === "subject" ? mention.key : `the output of ${mention.step} in run ${mention.run}`;
}

function quotedAmong(mentions: readonly Mention[]): RedactView["quoted"] {
  const quoted = mentions.flatMap((mention) =>
    mention.kind === "log" && mention.isQuoted ? [{ run: mention.run, step: mention.step }] : [],
  );

  return [...new Map(quoted.map((place) => [`${place.run} ${place.step}`, place])).values()];
}
