// `proviso apply` without `--server`.

import type { Workspace } from "../../project/workspace.ts";
import { registerCard } from "../cards/registry.ts";
import { findMissingFiles, receiveFile } from "../evidence/uploads.ts";
import { openTables } from "../open-tables.ts";
import { defaultTenant } from "../service.ts";
import { validateTenant } from "../tokens.ts";
import { type ApplyView, applyCards } from "./apply.ts";

/** Applies straight to the project's store, whether or not a server is running on it. */
export async function applyLocally(
  ws: Workspace,
  path: string,
  from: string,
  named = defaultTenant,
): Promise<ApplyView> {
  const tenant = validateTenant(named);
  const registry = { ws, tables: await openTables(ws) };

  try {
    return await applyCards(path, from, {
      holds: async (file) => (await findMissingFiles(registry, tenant, [file])).length === 0,
      upload: (file, bytes) => receiveFile(registry, tenant, file, [bytes]),
      register: async (document) => (await registerCard(registry, tenant, document)).uid,
    });
  } finally {
    await registry.tables.close();
  }
}
