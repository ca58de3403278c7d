export type Scope = "workflow" | "direct";

/** `why` completes a sentence about the agent, for the record. */
export type Finding = { readonly is: "yes" } | { readonly is: "no" | "unknown"; readonly why: string };

/** What is known of an agent. It is gathered elsewhere, so that these rules touch nothing. */
export interface Candidate {
  readonly agent: string;
  /** Absent: both. */
  readonly scopes: readonly Scope[] | undefined;
  readonly capabilities: readonly string[];
  readonly available: Finding;
  readonly credential: Finding;
  readonly quota: Finding["is"];
}

export interface Demand {
  readonly scope: Scope;
  readonly needs: readonly string[];
}

type Check = (candidate: Candidate, demand: Demand) => string | undefined;

const checks: Readonly<Record<string, Check>> = {
  scope: ({ scopes }, { scope }) => (inScope(scopes, scope) ? undefined : `its scopes leave out ${scope}`),

  capability({ capabilities }, { needs }) {
    const lacking = needs.filter((need) => !capabilities.includes(need));

    return lacking.length > 0 ? `it lacks ${lacking.join(", ")}` : undefined;
  },

  availability: ({ available }) => (available.is === "yes" ? undefined : available.why),
  credential: ({ credential }) => (credential.is === "yes" ? undefined : credential.why),

  // Few providers can tell their quota, so this is the one unknown that passes.
  quota: ({ quota }) => (quota === "no" ? "its quota command says that none is left" : undefined),
};

export function inScope(scopes: readonly Scope[] | undefined, scope: Scope): boolean {
  return scopes?.includes(scope) ?? true;
}

/** The first check that the candidate fails, as `check: why`. */
export function objectionTo(candidate: Candidate, demand: Demand): string | undefined {
  for (const [name, check] of Object.entries(checks)) {
    const why = check(candidate, demand);
    if (why !== undefined) return `${name}: ${why}`;
  }

  return undefined;
}
