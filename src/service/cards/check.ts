import { isUtf8 } from "node:buffer";
import type { JsonObject } from "../../core/json.ts";
import type { Got } from "../../core/result.ts";
import { gatherCard, type Resolver } from "../../verifiers/card/gather.ts";
import { heldFileAt } from "../../verifiers/card/held-file.ts";
import { sourceOfObject } from "../../verifiers/card/source.ts";
import type { Bundle, Verifier } from "../../verifiers/card/verifier.ts";
import { quote } from "../../workflow/nearest.ts";
import type { Holdings } from "../evidence/holdings.ts";
import { largestTotal } from "../evidence/limits.ts";
import { bytesOf } from "../evidence/open.ts";
import { withUid } from "./envelope.ts";

export interface Checked {
  readonly verifier: Verifier | undefined;
  /** Of any card but a Verifier, whose bundle may be large and is of no more use. */
  readonly bundle: Bundle | undefined;
  /** `false` while a baseline is yet to be registered. */
  readonly isWhole: boolean;
  /** Characters in the card and all that it points to. */
  readonly size: number;
}

/** Applies every load-time rule, with references followed in the tenant's holdings and nowhere else. */
export async function checkCard(document: JsonObject, holdings: Holdings): Promise<Checked> {
  const root = sourceOfObject(document);
  const resolver = new Registered(holdings, document.kind !== "Artifact" && document.kind !== "Data");
  const { verifier, bundle } = await gatherCard("The card", root, resolver);

  return {
    verifier,
    bundle: verifier ? undefined : bundle,
    isWhole: resolver.isWhole,
    size: JSON.stringify(bundle).length,
  };
}

class Registered implements Resolver {
  isWhole = true;
  #bytes = 0;

  constructor(
    private readonly holdings: Holdings,
    /** An Artifact may hold files of any format. Only code and baselines must be text. */
    private readonly needsText: boolean,
  ) {}

  cardAt: Resolver["cardAt"] = async (path) => ({
    fault: `${quote(path)} is a path, which a server does not follow. Give {kind, name, version}, or register the card with: proviso apply`,
  });

  cardNamed: Resolver["cardNamed"] = async (ref) => {
    const card = await this.holdings.card(ref);
    if (!card) this.isWhole = false;

    return card && { value: sourceOfObject(withUid(card)) };
  };

  async textAt(path: string): Promise<Got<string>> {
    const held = heldFileAt(path);
    if (!held) {
      return {
        fault: `${quote(path)} is a path, which a server does not read. Upload the file and write sha256:DIGEST/NAME, or register the card with: proviso apply`,
      };
    }

    const size = await this.holdings.sizeOf(held.sha256);
    if (size === undefined) return { fault: `${quote(held.name)} was never uploaded. Upload it first.` };
    if (!this.needsText) return { value: "" };

    this.#bytes += size;
    if (this.#bytes > largestTotal) return { fault: "The card's files are over 100 MiB together. Split it." };

    const bytes = await bytesOf(held.sha256, this.holdings);
    if ("fault" in bytes) return { fault: `${quote(held.name)} cannot be used: ${bytes.fault}.` };
    if (!isUtf8(bytes.value) || bytes.value.includes(0))
      return { fault: `${quote(held.name)} is not UTF-8 text. Save it as UTF-8.` };

    return { value: new TextDecoder().decode(bytes.value).replace(/\r\n?/g, "\n") };
  }
}
