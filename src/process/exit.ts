// Tells an exit with a code from death by a signal.

import { constants } from "node:os";

export type ProcessExit =
  | { readonly kind: "exited"; readonly code: number }
  | { readonly kind: "signalled"; readonly signal: string };

/** A shell exits with this plus N when signal N ended its command. */
const signalBase = 128;

export const brokenPipe = signalBase + constants.signals.SIGPIPE;

/**
 * Exit code 128 + N counts as signal N, since a shell reports a killed child that way. A broken pipe is a
 * plain failure.
 */
export function classifyExit(code: number | null, signal: string | null = null): ProcessExit {
  if (code === null) {
    return signal === "SIGPIPE"
      ? { kind: "exited", code: brokenPipe }
      : { kind: "signalled", signal: String(signal) };
  }

  const name = code === brokenPipe ? undefined : findSignalName(code - signalBase);
  if (name === undefined) return { kind: "exited", code };

  return { kind: "signalled", signal: `${name} (exit ${code}; to report a plain failure, exit 1 to 128)` };
}

function findSignalName(number: number): string | undefined {
  const isRealTime = process.platform === "linux" && number >= 34 && number <= 64;
  if (isRealTime) return `signal ${number}`;

  return Object.entries(constants.signals).find(([, value]) => value === number)?.[0];
}
