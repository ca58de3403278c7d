import { createPublicKey } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson, computeDigest } from "../../src/core/digest.ts";
import { signEnvelope } from "../../src/proofs/envelope.ts";
import { listStatementSubjects } from "../../src/proofs/statement.ts";
import { journalOf } from "../support/journal.ts";
import type { Files, Result, Scratch } from "../support/project.ts";

type Event = Result["json"];

export const approvers = { signers: "allowed_signers", quorum: 1 };

export function workflow(review: object = {}, more: object[] = []): object {
  return {
    name: "site",
    steps: [
      { id: "tests", run: "echo ran >> ../ran", gate: { binds: ["site/**"] } },
      {
        id: "review",
        gate: { binds: ["deploy.sh"], depends_on: ["tests"], grants: ["deploy"], approvers, ...review },
      },
      ...more,
    ],
  };
}

export const files: Files = {
  "proviso.yaml": workflow(),
  "site/index.html": "hello",
  "deploy.sh": "#!/bin/sh\n",
};

/** A project with two approvers, a key that may only sign proofs, and an agent's own key. */
export class Site {
  readonly project: Scratch;
  /** Outside the project, as are the keys and the signers that the checker trusts. */
  readonly proof: string;
  readonly trusted: string;

  private constructor(project: Scratch) {
    this.project = project;
    this.proof = join(project.root, "proof.json");
    this.trusted = join(project.root, "trusted");
  }

  static async in(project: Scratch): Promise<Site> {
    const site = new Site(project);
    for (const name of ["lead", "second", "ci", "agent"]) await site.makeKey(name);

    const people = site.line("lead") + site.line("second");
    project.write({ allowed_signers: people });
    writeFileSync(site.trusted, people + site.line("ci", 'namespaces="proviso-proof" '));

    return site;
  }

  async makeKey(name: string, type = "ed25519"): Promise<void> {
    await this.project.exec(["ssh-keygen", "-q", "-t", type, "-N", "", "-C", "", "-f", this.key(name)]);
  }

  key(name: string): string {
    return join(this.project.root, name);
  }

  line(name: string, options = "", principal = name): string {
    return `${principal}@example.com ${options}${readFileSync(`${this.key(name)}.pub`, "utf8").trim()}\n`;
  }

  publicKey(name: string): ReturnType<typeof createPublicKey> {
    const wire = Buffer.from(this.line(name).split(" ")[2] ?? "", "base64");

    return createPublicKey({
      format: "jwk",
      key: { kty: "OKP", crv: "Ed25519", x: wire.subarray(-32).toString("base64url") },
    });
  }

  /** Starts a run, has it approved, and returns the plan's digest. */
  async approved(...names: string[]): Promise<string> {
    const { json } = await this.project.run("run", "--json");
    for (const name of names) await this.decide("approve", name, "--run", json.run);

    return json.plan;
  }

  async decide(verb: string, name: string, ...flags: string[]): Promise<void> {
    const { code, stderr } = await this.project.run(verb, "review", "--key", this.key(name), ...flags);
    if (code !== 0) throw new Error(`${verb} exited ${code}: ${stderr}`);
  }

  prove(name = "ci"): Promise<Result> {
    return this.project.run("prove", "deploy", "--key", this.key(name), "-o", this.proof, "--json");
  }

  check(...flags: string[]): Promise<Result> {
    return this.project.run("check-proof", this.proof, "--signers", this.trusted, ...flags);
  }

  /** The exit code, the error code and the reason, on one line. */
  async verdict(...flags: string[]): Promise<string> {
    const { code, json, stderr } = await this.check("--json", ...flags);

    return json?.valid ? `${code} valid` : `${code} ${json?.code} ${json?.reason ?? stderr}`;
  }

  async events(): Promise<Event[]> {
    return (await journalOf(this.project)).slice(0, -1);
  }

  /** Makes a proof of any events, with none of the scruples of `prove`. */
  async forge(events: Event[], change: object = {}, name = "ci"): Promise<void> {
    const [{ journal: run, plan }] = events;
    const { subjects = {} } =
      events.findLast(({ gate, type }) => type === "decision" && gate === "review") ?? {};
    const head = { count: events.length, hash: events.at(-1).hash };

    const statement = {
      _type: "https://in-toto.io/Statement/v1",
      subject: listStatementSubjects(subjects),
      predicateType: "urn:proviso:proof:v1",
      predicate: { operation: "deploy", run, plan, events, head },
      ...change,
    };
    const envelope = await signEnvelope(
      Buffer.from(JSON.stringify(statement)),
      this.key(name),
      this.project.env,
    );

    writeFileSync(this.proof, JSON.stringify(envelope));
  }
}

/** The events as one sound chain, in the journal of the first. */
export function rechained(events: Event[]): Event[] {
  let prev: string | null = null;

  return events.map(({ hash: _, ...fact }, index) => {
    const event = { ...fact, journal: events[0].journal, seq: index + 1, prev };
    prev = computeDigest(canonicalJson(event));

    return { ...event, hash: prev };
  });
}
