// Renders the terms and the receipts of `context consent`.
import type { ConsentTerms } from "../../project/context/consent.ts";
import type { ConsentReceipt, ReceiptsView } from "../../project/context/receipts.ts";
import { escapeForTerminal } from "../terminal/escape.ts";
import type { Style } from "../terminal/style.ts";
import { renderTable } from "./table.ts";
import { formatTime } from "./units.ts";

const meanings = new Map([
  ["org-tenant", "to a service that your organization controls"],
  ["third-party-index", "to a third party's index"],
  ["third-party-model", "to a third party's model"],
  ["egress", "to a place that the provider does not name"],
]);

export function renderTerms({
  provider,
  name,
  version,
  destination,
  scopes,
  expiresAt,
}: ConsentTerms): string[] {
  if (scopes.length === 0) return [`${provider} sends nothing off this machine, so it needs no consent.`, ""];

  return [
    `${provider} is ${name} ${version}, at ${destination}`,
    "The goal of each query, with any input or output that it quotes, and the ids and digests of held frames",
    `may leave this machine ${expiresAt ? `until ${formatTime(expiresAt)}` : "until consent is revoked"}:`,
    ...scopes.map((scope) => `  ${scope}: ${meanings.get(scope) ?? "as the provider's vendor defines it"}`),
    "",
  ].map(escapeForTerminal);
}

export function renderReceipts({ receipts }: ReceiptsView, style: Style): string[] {
  if (receipts.length === 0) return ["No provider has consent to send data off this machine."];

  const rows = receipts.map((receipt) =>
    [
      receipt.provider_id,
      receipt.scope,
      receipt.grantor.id,
      formatTime(receipt.granted_at),
      formatExpiry(receipt),
    ].map((text) => ({ text })),
  );

  return renderTable(["provider", "scope", "by", "since", "until"], rows, style);
}

function formatExpiry({ expires_at, expired }: ConsentReceipt): string {
  return expires_at === undefined ? "no end" : `${formatTime(expires_at)}${expired ? " (expired)" : ""}`;
}
