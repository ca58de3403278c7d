// Keeps a caller such as an MCP client from naming files outside the project.

import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { ProvisoError } from "../../core/error.ts";
import { isWithin } from "../../core/paths.ts";
import type { CardOptions } from "./card.ts";
import type { VerificationResult } from "./views.ts";

/** Makes `path` absolute, and throws if it or a symlink along it leaves the project. It need not exist. */
export async function resolveInsideProject(dir: string, path: string): Promise<string> {
  const absolute = resolve(dir, path);
  const real = await realpath(absolute).catch(() => undefined);

  if (real === undefined ? isWithin(dir, absolute) : isWithin(await realpath(dir), real)) return absolute;

  throw new ProvisoError(
    "PATH_OUTSIDE_PROJECT",
    `${JSON.stringify(path)} lies outside the project. Name a file inside it.`,
  );
}

/** Verifies for a caller who may name only the project's files. */
export async function verifyInsideProject(
  card: string,
  options: Omit<CardOptions, "routes">,
): Promise<VerificationResult> {
  const [{ loadCard }, { getSlot }, { verifyCard }] = await Promise.all([
    import("../../verifiers/card/load.ts"),
    import("../../verifiers/read-evidence.ts"),
    import("./card.ts"),
  ]);

  const { dir, files = {}, inputs = {} } = options;
  const { verifier } = await loadCard(await resolveInsideProject(dir, card));

  for (const path of Object.values(files)) await resolveInsideProject(dir, path);

  for (const [name, value] of Object.entries(inputs)) {
    const { type } = getSlot(verifier, name);
    if (type !== "json" && type !== "group" && typeof value === "string")
      await resolveInsideProject(dir, value);
  }

  return (await verifyCard(card, options)).result;
}
