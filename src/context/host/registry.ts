import type { Consents } from "./consent.ts";
import type { Session } from "./session.ts";

/** The providers of one host, by the names that the workflow gives them. */
export interface Registry {
  readonly sessions: ReadonlyMap<string, Session>;
  readonly consents: Consents;
}

export const undeclared = "is not declared under providers";

export function notice(id: string, ending: string): string {
  return `provider ${id} ${ending}`;
}
