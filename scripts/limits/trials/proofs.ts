import { type Answer, cli, type Site } from "../site.ts";
import { KiB, MiB, type Trial, times } from "../trial.ts";
import { check, run, workflow } from "./workflows.ts";

const signed = workflow({ gate: { binds: ["page"], grants: ["ship"], approvers: { signers: "signers" } } });

async function withSigner(site: Site): Promise<Site> {
  await site.exec(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"]);

  return site.write({ page: "a", signers: `lead ${site.read("key.pub")}` });
}

async function approved(site: Site): Promise<Site> {
  await run(await withSigner(site), signed);
  await site.proviso("approve", "a", "--key", "key");

  return site;
}

async function checkProof(site: Site, change: (proof: string) => string | object): Promise<Answer> {
  await (await approved(site)).proviso("prove", "ship", "--key", "key", "-o", "proof");

  return site
    .write({ proof: change(site.read("proof").trim()) })
    .proviso("check-proof", "proof", "--signers", "signers");
}

export const proofTrials: readonly Trial[] = [
  {
    limit: "Signers file",
    usual: 5 * KiB,
    refusal: /WORKFLOW_INVALID.*is over/s,
    async bring(size, site) {
      const line = (await withSigner(site)).read("signers");

      return check(site.write({ signers: line.repeat(size / line.length).padEnd(size) }), signed);
    },
  },
  {
    limit: "A line of an export",
    usual: MiB,
    refusal: /FILE_UNREADABLE.*line of more than/s,
    async bring(size, site) {
      await run(site, workflow({ run: "true" }));
      const { text } = await site.exec([process.execPath, cli, "export"]);
      const lines = text.split("\n").filter((line) => line.startsWith("{"));

      return site
        .write({ export: lines.with(0, String(lines[0]).padEnd(size)).join("\n") })
        .proviso("audit", "--file", "export");
    },
  },
  {
    limit: "A proof",
    usual: MiB,
    refusal: /PROOF_UNREADABLE.*over the limit/s,
    bring: (size, site) => checkProof(site, (proof) => proof.padEnd(size)),
  },
  {
    limit: "Signatures on a proof",
    usual: 1,
    refusal: /PROOF_UNREADABLE/,
    bring: (size, site) =>
      checkProof(site, (text) => {
        const proof = JSON.parse(text);

        return { ...proof, signatures: times(size, () => proof.signatures[0]) };
      }),
  },
  {
    limit: "The key file of `prove`",
    usual: 4 * KiB,
    refusal: /PROOF_KEY_UNREADABLE.*is over/s,
    async bring(size, site) {
      const long = (await approved(site)).read("key").padEnd(size, "\n");

      return site.write({ long }).proviso("prove", "ship", "--key", "long", "-o", "proof");
    },
  },
];
