// Turns the inputs that a request declares into evidence for a Verifier.

import { hash } from "node:crypto";
import type { Json, JsonObject } from "../../core/json.ts";
import type { Fallible } from "../../core/result.ts";
import { formatList } from "../../core/words.ts";
import { findFormatByFilename } from "../../documents/formats.ts";
import type { Media } from "../../documents/media.ts";
import { findFileIndex, parseStoredPath, type StoredFile } from "../../verifiers/card/stored-file.ts";
import type { Slot } from "../../verifiers/card/verifier.ts";
import type { Evidence } from "../../verifiers/evidence.ts";
import type { Declaration } from "../../verifiers/result.ts";
import { buildTrace } from "../../verifiers/trace/otlp.ts";
import { largestFile } from "./limits.ts";
import type { TenantData } from "./tenant-data.ts";

type Of<Kind extends Declaration["kind"]> = Extract<Declaration, { kind: Kind }>;

type MediaSlot = Extract<Slot, { type: "media" }>;

/** Loads one input. If it is missing or not as declared, the result is `unusable` evidence rather than an error. */
export async function openEvidence(
  slot: Slot,
  declaration: Declaration,
  tenantData: TenantData,
): Promise<Evidence> {
  if (declaration.kind === "json") return { kind: "json", value: declaration.value, declaration };

  if (declaration.kind === "trace") {
    const trace = await loadTrace(declaration.trace_id.toLowerCase(), tenantData);

    return "fault" in trace
      ? { kind: "unusable", reason: trace.fault, declaration }
      : { kind: "trace", trace: trace.value, declaration };
  }

  const file =
    declaration.kind === "file"
      ? { value: declaration }
      : await resolveArtifactFile(declaration, slot as MediaSlot, tenantData);
  const media = "fault" in file ? file : await loadMedia(file.value, tenantData);

  return "fault" in media
    ? { kind: "unusable", reason: media.fault, declaration }
    : { kind: "media", ...media.value, declaration };
}

/** The bytes of an uploaded file, if they still match its digest. */
export async function readVerifiedBytes(
  sha256: string,
  tenantData: TenantData,
): Promise<Fallible<Uint8Array>> {
  if ((await tenantData.sizeOf(sha256)) === undefined)
    return { fault: `the file ${sha256} was never uploaded` };

  const bytes = await tenantData.read(sha256);
  return hash("sha256", bytes, "hex") === sha256
    ? { value: bytes }
    : { fault: `the stored file ${sha256} is damaged` };
}

async function loadTrace(id: string, tenantData: TenantData): Promise<Fallible<JsonObject>> {
  const batches = await tenantData.spans(id);
  if ("fault" in batches) return batches;

  return buildTrace(
    id,
    batches.value.flatMap((text) => JSON.parse(text) as JsonObject[]),
  );
}

async function loadMedia(file: Of<"file">, tenantData: TenantData): Promise<Fallible<Media>> {
  const { sha256, size_bytes, format, filename } = file;
  const bytes = await readVerifiedBytes(sha256, tenantData);
  if ("fault" in bytes) return bytes;
  if (bytes.value.length !== size_bytes)
    return { fault: `the file has ${bytes.value.length} bytes, not the declared ${size_bytes}` };

  const media = { sha256, format, filename, bytes: bytes.value };
  const fault = (await import("../../documents/sniff.ts")).findFormatMismatch(media);

  return fault ? { fault } : { value: media };
}

async function resolveArtifactFile(
  declared: Of<"artifact">,
  slot: MediaSlot,
  tenantData: TenantData,
): Promise<Fallible<Of<"file">>> {
  const held = await findArtifactFile(declared, tenantData);
  if ("fault" in held) return held;

  const { sha256, name } = held.value;
  const format = findFormatByFilename(name) ?? (slot.formats.length === 1 ? slot.formats[0] : undefined);
  if (!format || !slot.formats.includes(format))
    return { fault: `by its ending, ${name} is none of ${slot.formats.join(", ")}` };

  const size = (await tenantData.sizeOf(sha256)) ?? 0;
  if (size > (slot.maxBytes ?? largestFile)) return { fault: `${name} is larger than the slot takes` };

  return { value: { kind: "file", sha256, size_bytes: size, format, filename: name } };
}

async function findArtifactFile(
  { artifact, path }: Of<"artifact">,
  tenantData: TenantData,
): Promise<Fallible<StoredFile>> {
  const card = await tenantData.card(artifact);
  if (!card) return { fault: `the card ${artifact.name} ${artifact.version} is not registered` };
  if (card.kind !== "Artifact")
    return { fault: `the card ${card.name} is of kind ${card.kind}, not Artifact` };

  const files = ((card.document.spec as JsonObject).files as readonly Json[]).map(String);
  const held = parseStoredPath(files[findFileIndex(files, path)] ?? "");
  const names = files.map((file) => parseStoredPath(file)?.name ?? file);

  return held
    ? { value: held }
    : { fault: `path must name one of the artifact's files: ${formatList(names)}` };
}
