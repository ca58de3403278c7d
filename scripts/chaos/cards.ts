import { accepted, type Client } from "./client.ts";

export interface Cards {
  /** Verifiers of a number, and of a number with a file. */
  readonly total: string;
  readonly letter: string;
  /** Subjects. The second has each failed verdict sent to the receiver. */
  readonly plain: string;
  readonly bound: string;
}

const version = "1.0.0";
const total = { type: "json", schema: { type: "number" } };

const positive = {
  id: "positive",
  statement: "The total is positive.",
  check: { kind: "assert", path: "inputs.total", operator: "is_positive" },
};

const readable = {
  id: "readable",
  statement: "The letter can be read.",
  check: { kind: "assert", path: "steps.read.output", operator: "is_object" },
};

export async function registerCards(client: Client, receiver: string): Promise<Cards> {
  async function register(kind: string, name: string, spec: object): Promise<string> {
    const card = { apiVersion: "proviso/v1", kind, metadata: { name, version }, spec };

    return accepted(await client.post<{ uid: string }>("/v1/cards", card)).uid;
  }

  const tell = { kind: "http", method: "post", url: `${receiver}/`, body: { execution: "{{execution_id}}" } };

  return {
    total: await register("Verifier", "total", { inputs: { total }, requirements: [positive] }),
    letter: await register("Verifier", "letter", {
      inputs: { total, letter: { type: "media", formats: ["text"] } },
      steps: [{ id: "read", action: { kind: "extract", from: "inputs.letter" } }],
      requirements: [positive, readable],
    }),
    plain: await register("Model", "plain", {}),
    bound: await register("Service", "bound", {
      verified_by: ["total", "letter"].map((name) => ({
        verifier: { kind: "Verifier", name, version },
        on_failure: [tell],
      })),
    }),
  };
}
