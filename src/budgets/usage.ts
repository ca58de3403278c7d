// What an attempt reserved, what it reported using, and the charge that follows from the two.

import { ProvisoError } from "../core/error.ts";
import { type Amount, exceeds } from "./money.ts";

/** What an attempt used, as far as it is known. A member that is absent is unknown, not zero. */
export interface Usage {
  /**
   * How well the cost is known. It is `exact` if the provider reported it or the agent's own `price` gave it.
   */
  readonly basis: "exact" | "estimated" | "unknown";
  /** With the basis `unknown`, the part of the cost that is known. */
  readonly cost?: Amount;
  /** If absent, the currency of the step's budget. */
  readonly currency?: string;
  readonly input_tokens?: number;
  readonly output_tokens?: number;
}

/** What an attempt holds of a budget while it runs. */
export interface Reservation {
  readonly budget: string;
  readonly amount: Amount;
  readonly currency: string;
  readonly tokens: number;
  /** The UTC day or month, for a budget that the project's runs share. */
  readonly period?: string;
}

/** What an attempt is charged. `null` means unknown, and keeps that part of the reservation held. */
export interface Charge {
  readonly cost: Amount | null;
  readonly tokens: number | null;
  /** Set if the cost is unknown but known to exceed the reservation. This amount is then held instead. */
  readonly at_least?: Amount;
}

export const zeroCharge: Charge = { cost: "0.00", tokens: 0 };

export function computeCharge(reservation: Reservation, usage: Usage | undefined): Charge {
  const { input_tokens: input, output_tokens: output } = usage ?? {};
  const tokens = input === undefined || output === undefined ? null : input + output;
  const cost = (usage?.currency ?? reservation.currency) === reservation.currency ? usage?.cost : undefined;

  if (cost === undefined) return { cost: null, tokens };
  if (usage?.basis !== "unknown") return { cost, tokens };

  return { cost: null, tokens, at_least: exceeds(cost, reservation.amount) ? cost : undefined };
}

/** Fills in the unknown parts of an attempt's charge with what a person gives. What is known cannot be changed. */
export function completeCharge(attempt: number, known: Charge, given: Charge): Charge | ProvisoError {
  const contradicted = (["cost", "tokens"] as const).find(
    (part) => known[part] !== null && given[part] !== null && known[part] !== given[part],
  );
  if (contradicted) {
    return new ProvisoError(
      "BUDGET_CALL_NOT_UNKNOWN",
      `Attempt ${attempt} is known to have ${contradicted}: ${known[contradicted]}. Leave out --${contradicted}.`,
    );
  }

  const cost = known.cost ?? given.cost;

  return { cost, tokens: known.tokens ?? given.tokens, at_least: cost === null ? known.at_least : undefined };
}
