// The checks that an agent must pass before routing may choose it.

export type RoutingScope = "workflow" | "direct";

/** The result of checking an agent. `why` is recorded as the reason for excluding it. */
export type AgentCheckResult =
  { readonly is: "yes" } | { readonly is: "no" | "unknown"; readonly why: string };

/** What is known about an agent. The caller gathers it, so that these rules need no I/O. */
export interface Candidate {
  readonly agent: string;
  /** `undefined` allows both scopes. */
  readonly scopes: readonly RoutingScope[] | undefined;
  readonly capabilities: readonly string[];
  readonly available: AgentCheckResult;
  readonly credential: AgentCheckResult;
  readonly quota: AgentCheckResult["is"];
}

export interface AgentRequirements {
  readonly scope: RoutingScope;
  readonly needs: readonly string[];
}

type Check = (candidate: Candidate, requirements: AgentRequirements) => string | undefined;

const checks: Readonly<Record<string, Check>> = {
  scope: ({ scopes }, { scope }) => (isInScope(scopes, scope) ? undefined : `its scopes leave out ${scope}`),

  capability({ capabilities }, { needs }) {
    const lacking = needs.filter((need) => !capabilities.includes(need));

    return lacking.length > 0 ? `it lacks ${lacking.join(", ")}` : undefined;
  },

  availability: ({ available }) => (available.is === "yes" ? undefined : available.why),
  credential: ({ credential }) => (credential.is === "yes" ? undefined : credential.why),

  // Few providers report their quota, so this is the only check that passes on "unknown".
  quota: ({ quota }) => (quota === "no" ? "its quota command says that none is left" : undefined),
};

export function isInScope(scopes: readonly RoutingScope[] | undefined, scope: RoutingScope): boolean {
  return scopes?.includes(scope) ?? true;
}

/** The first check that the candidate fails, as `check: why`. */
export function findPolicyViolation(
  candidate: Candidate,
  requirements: AgentRequirements,
): string | undefined {
  for (const [name, check] of Object.entries(checks)) {
    const why = check(candidate, requirements);
    if (why !== undefined) return `${name}: ${why}`;
  }

  return undefined;
}
