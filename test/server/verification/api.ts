import { hash } from "node:crypto";
import { expect } from "vitest";
import { until } from "../../support/project.ts";
import type { Reply, Server } from "../../support/server.ts";

export const unknownUid = "01900000-0000-7000-8000-000000000000";

export const uidPattern = /^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;

export function card(kind: string, name: string, spec: object, version = "1.0.0") {
  return { apiVersion: "wyrd/v1", kind, metadata: { name, version }, spec };
}

export function verifier(name: string, inputs: object, check: object, more: object = {}) {
  return card("Verifier", name, {
    inputs,
    requirements: [{ id: "only", statement: "It holds.", check }],
    ...more,
  });
}

export const positive = verifier(
  "positive",
  { total: { type: "json", schema: { type: "number" } } },
  { kind: "assert", path: "inputs.total", operator: "is_positive" },
);

export const total = (value: unknown) => ({ total: { kind: "json", value } });

export function fileOf(content: string | Uint8Array) {
  return { sha256: hash("sha256", content, "hex"), size_bytes: Buffer.byteLength(content) };
}

export function refusal({ status, json }: Reply) {
  expect(json.code).toContain(`_${status}_`);

  return json.code;
}

/** The verification routes, as one token uses them. */
export class Api {
  subject = "";

  constructor(
    readonly server: Server,
    readonly token = server.token,
  ) {}

  static async of(server: Server, token?: string): Promise<Api> {
    const api = new Api(server, token);
    api.subject = await api.register(card("Model", "subject", { any: "thing" }));

    return api;
  }

  send(method: string, path: string, body?: unknown, headers?: Record<string, string>) {
    return this.server.request(method, path, { token: this.token, body, headers });
  }

  async register(body: object): Promise<string> {
    const { status, json, text } = await this.send("POST", "/v1/cards", body);
    expect(status, text).toBe(200);

    return json.uid;
  }

  async plan(...files: object[]) {
    return (await this.send("POST", "/v1/verification/evidence", { files })).json.uploads;
  }

  async upload(content: string | Uint8Array) {
    for (const { plan } of await this.plan(fileOf(content))) {
      expect((await this.send("PUT", plan.data.put_url, content)).json).toEqual({ uploaded: true });
    }

    return fileOf(content);
  }

  execute(uid: string, inputs?: object, more?: object) {
    return this.send("POST", "/v1/verification/execute", this.#request(uid, inputs, more));
  }

  enqueue(uid: string, inputs?: object, key?: string) {
    const headers = key === undefined ? undefined : { "idempotency-key": key };

    return this.send("POST", "/v1/verification/enqueue", this.#request(uid, inputs), headers);
  }

  /** The first requirement's result. */
  async judged(uid: string, inputs?: object, more?: object) {
    const { status, json, text } = await this.execute(uid, inputs, more);
    expect(status, text).toBe(200);

    return json.outcome.requirements[0];
  }

  state(id: string) {
    return this.send("GET", `/v1/verification/executions/${id}`);
  }

  reaches(id: string, status: string) {
    return until(async () => {
      const { json } = await this.state(id);

      return json.status === status ? json : undefined;
    });
  }

  #request(uid: string, inputs?: object, more?: object) {
    return { verifier_card_uid: uid, card_uid: this.subject, inputs, ...more };
  }
}
