import type { Handler } from "../actions/action.ts";
import type { ContextHost } from "../context/host.ts";
import type { Environment } from "../core/actor.ts";
import type { Masker } from "../process/mask.ts";
import type { Sighting } from "../rules/standings.ts";
import type { Lease, Store } from "../store/store.ts";
import type { Files } from "../subjects/files.ts";
import { Survey } from "../subjects/survey.ts";
import type { GateStep, Plan } from "../workflow/plan.ts";
import type { Ledger } from "./ledger.ts";
import type { Reporter } from "./progress.ts";

/** Why a run was told to stop. Any other reason on its signal is an error, which `driveRun` throws. */
export type AbortCause = "interrupt" | "cancel";

export function isAbortCause(reason: unknown): reason is AbortCause {
  return reason === "interrupt" || reason === "cancel";
}

/** The project that a run works in. */
export interface Site {
  readonly dir: string;
  /** Its `.proviso` folder. */
  readonly home: string;
  readonly store: Store;
  readonly files: Files;
  readonly env: Environment;
  readonly handlers: Readonly<Record<string, Handler>>;
  context(plan: Plan): Promise<ContextHost>;
}

/** One process's turn as a run's only writer. */
export interface Drive extends Site {
  readonly ledger: Ledger;
  readonly writer: string;
  /** Set where the turn can end while the process lives. Losing it aborts `signal`. */
  readonly lease: Lease | undefined;
  readonly masker: Masker;
  readonly report: Reporter;
  /** Aborted with an `AbortCause`, or with the error that ends the drive. */
  readonly signal: AbortSignal;
  abort(reason: unknown): void;
}

/** A fresh look. What is staged is committed first, since a look may take long. */
export async function survey(drive: Drive): Promise<Survey> {
  await drive.ledger.commit();

  const { state, project } = drive.ledger;

  return new Survey(state, drive.files.look(), project, async (frames) =>
    (await drive.context(state.plan)).verify(frames, drive.signal),
  );
}

export async function sight(survey: Survey, gates: Iterable<GateStep>): Promise<Sighting> {
  const sighting = [];
  for (const step of gates) sighting.push({ step, bound: await survey.gate(step) });

  return sighting;
}

/** Text from outside, made fit to store. It is cut only once masked, so that no part of a secret is left. */
export function storable(masker: Masker, text: string, longest = 65_536): string {
  return masker.text(text).slice(0, longest).toWellFormed();
}
