import type { LoadConsents } from "./consent.ts";
import type { ProviderSession } from "./session.ts";

/** The sessions of a host's providers, keyed by their names in the workflow. */
export interface ProviderRegistry {
  readonly sessions: ReadonlyMap<string, ProviderSession>;
  readonly consents: LoadConsents;
}

export const undeclaredReason = "is not declared under providers";

export function formatNotice(id: string, ending: string): string {
  return `provider ${id} ${ending}`;
}
