import { createReadStream } from "node:fs";
import { access, constants, mkdir, stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { type Digest, digester } from "../../core/digest.ts";
import { messageOf, ProvisoError } from "../../core/error.ts";
import { replaceFile } from "../../subjects/replace-file.ts";
import { modelsOf } from "../../verifiers/agent/route.ts";
import { type Confusion, calibrationOf, type Label } from "../../verifiers/calibration.ts";
import type { Verifier } from "../../verifiers/card/verifier.ts";
import { whyUnreadable } from "../../verifiers/given.ts";
import { openCases, type Source } from "../../verifiers/tables/cases.ts";
import { labelColumnOf, labelColumnsFor, labelOf } from "../../verifiers/tables/labels.ts";
import { tableFault } from "../../verifiers/tables/table.ts";
import { readyCard } from "./card.ts";
import { type DatasetOptions, judgeRows, sourceOf } from "./dataset.ts";
import type { CalibrationView, DatasetView } from "./views.ts";

export interface CalibrateOptions extends DatasetOptions {
  readonly output?: string;
}

/** Lets the caller observe each case as it is judged, to show progress. */
export type Watch = (dataset: DatasetView, labels: readonly Label[]) => DatasetView["cases"];

/**
 * `proviso calibrate`: judges labelled cases, and writes how often the card was wrong. Bad input is refused
 * before any case is judged, so that it costs no model calls.
 */
export async function calibrate(
  card: string,
  options: CalibrateOptions,
  watch: Watch,
): Promise<CalibrationView> {
  const ready = await readyCard(card, options);
  const { verifier, host } = ready;
  const source = sourceOf(ready, options);
  const file = resolve(
    options.dir,
    options.output ?? `${card.replace(/\.(ya?ml|json)$/i, "")}.calibration.json`,
  );

  const digest = await digestOfLabels(source.path);
  const labels = await readLabels(verifier, source);
  await writing(file, () => makeRoomFor(file));

  const dataset = await judgeRows(ready, source, options.concurrency);
  const confusion = await confusionOf(watch(dataset, labels), labels);

  if ((await digestOfLabels(source.path)) !== digest) {
    throw invalid(`${basename(source.path)} changed while it was being judged. Calibrate again.`);
  }

  const calls = modelsOf(verifier, host.routes, host.deployments);
  const calibration = calibrationOf({ card: verifier.digest, calls, labels: digest }, confusion);

  await writing(file, async () =>
    replaceFile(file, Buffer.from(`${JSON.stringify(calibration, null, 2)}\n`)),
  );
  return { file, ...calibration };
}

async function digestOfLabels(path: string): Promise<Digest> {
  const state = digester();

  try {
    if (!(await stat(path)).isFile()) throw new Error("it is not a regular file");
    for await (const bytes of createReadStream(path)) state.update(bytes);
  } catch (error) {
    throw tableFault(path, whyUnreadable(error));
  }

  return state.digest();
}

async function readLabels(verifier: Verifier, source: Source): Promise<Label[]> {
  const name = basename(source.path);
  const extra = labelColumnsFor(verifier);
  const table = await openCases(verifier, { ...source, extra });
  const labels: Label[] = [];

  for await (const rows of table.rows) {
    for (const row of rows) labels.push(labelOf(name, row, labelColumnOf(name, table, extra)));
  }

  if (new Set(labels).size < 2) {
    throw invalid(
      `Every case in ${name} is labelled ${labels[0]}. Add cases of both labels, passed and failed.`,
    );
  }

  return labels;
}

async function confusionOf(cases: DatasetView["cases"], labels: readonly Label[]): Promise<Confusion> {
  const none = { passed: 0, failed: 0, inconclusive: 0 };
  const confusion: Confusion = { passed: { ...none }, failed: { ...none } };
  let isConclusive = false;
  let cause: string | undefined;

  for await (const batch of cases) {
    for (const { row, verdict, reason, requirements } of batch) {
      const label = labels[row - 1];

      if (label) confusion[label][verdict]++;
      isConclusive ||= verdict !== "inconclusive";
      cause ??= reason ?? requirements[0]?.reason;
    }
  }

  if (isConclusive) return confusion;
  throw invalid(`Every case was inconclusive, so nothing was measured or written. The first says: ${cause}`);
}

async function makeRoomFor(file: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await access(dirname(file), constants.W_OK);

  const existing = await stat(file).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Error("it is not a regular file");
}

function writing(file: string, act: () => Promise<void>): Promise<void> {
  return act().catch((error) => {
    throw new ProvisoError("OUTPUT_FAILED", `Cannot write the evidence to ${file}: ${messageOf(error)}.`);
  });
}

function invalid(message: string): ProvisoError {
  return new ProvisoError("CALIBRATION_INVALID", message);
}
