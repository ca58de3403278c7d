import { parseDuration } from "../../core/duration.ts";
import { ProvisoError } from "../../core/error.ts";
import { formatList } from "../../core/words.ts";
import type { ConsentGranted } from "../../journal/provider-consent.ts";
import { appendToProject } from "../runs/project-journal.ts";
import { assertHuman, type Workspace } from "../workspace.ts";
import { loadPlanWithProviders } from "./providers.ts";
import { listConsent, type ReceiptsView } from "./receipts.ts";

/** What a person is about to agree to. */
export interface ConsentTerms {
  readonly provider: string;
  readonly name: string;
  readonly version: string;
  /** The provider's command or URL. */
  readonly destination: string;
  /** Empty for a provider that sends nothing off the machine. */
  readonly scopes: readonly string[];
  readonly expiresAt: string | undefined;
}

export interface ConsentOptions {
  /** The default is every scope that the provider declares. */
  readonly scope?: string;
  /** A duration, such as `30d`. Without it, consent lasts until it is revoked. */
  readonly lasting?: string;
  /** Asks the person. It is called before anything is recorded. */
  readonly agrees: (terms: ConsentTerms) => Promise<boolean>;
}

const maxDurationMs = 36_500 * 86_400_000;

/** Records a person's consent to send queries to a provider. Returns `undefined` if they did not agree. */
export async function grantConsent(
  ws: Workspace,
  provider: string,
  options: ConsentOptions,
): Promise<ReceiptsView | undefined> {
  assertHuman(ws, "give consent", `proviso context consent ${provider}`);

  const expiresAt = computeExpiry(options.lasting);
  const plan = await loadPlanWithProviders(ws, [provider]);
  const described = await (await ws.context(plan)).describe(provider);
  if ("fault" in described) {
    throw new ProvisoError(
      "PROVIDER_FAILED",
      `${provider} did not say what it sends off the machine, so no consent was recorded: ${described.fault}`,
    );
  }

  const { name, version, target } = described;
  const { url, command = [] } = plan.providers[provider] ?? {};
  const scopes = selectScopes(provider, described.scopes, options.scope);
  const terms = { provider, name, version, destination: url ?? command.join(" "), scopes, expiresAt };
  if (!(await options.agrees(terms))) return undefined;

  for (const scope of scopes) {
    const receipt: ConsentGranted = {
      type: "consent_granted",
      provider_id: provider,
      target,
      scope,
      provider_name: name,
      provider_version: version,
      grantor: { kind: "human", id: ws.actor.slice("human:".length) },
      granted_at: new Date().toISOString(),
      expires_at: expiresAt,
    };
    await appendToProject((await ws.openEngine()).store, ws.actor, () => receipt);
  }

  return listConsent(ws);
}

function computeExpiry(lasting: string | undefined): string | undefined {
  if (lasting === undefined) return undefined;

  const ms = parseDuration(lasting);
  if (ms && ms <= maxDurationMs) return new Date(Date.now() + ms).toISOString();

  throw new ProvisoError(
    "USAGE",
    `Consent cannot last "${lasting}". Give a time such as 8h or 30d, up to 36500d.`,
  );
}

function selectScopes(
  provider: string,
  declared: readonly string[],
  scope: string | undefined,
): readonly string[] {
  if (scope === undefined) return declared;
  if (declared.includes(scope)) return [scope];

  const known =
    declared.length > 0 ? `It needs consent for ${formatList(declared, 20)}.` : "It needs no consent.";

  throw new ProvisoError("USAGE", `${provider} declares no scope "${scope}". ${known}`);
}
