// Validates an Idempotency-Key header, and ties it to its caller and request.

import { computeJsonDigest } from "../core/digest.ts";
import { ProvisoError } from "../core/error.ts";
import type { KeyUse } from "../store/service/idempotency-keys.ts";
import type { Principal } from "./service.ts";

export function parseKeyUse({ tenant, id }: Principal, name: string, request: object): KeyUse {
  // Node decodes headers as Latin-1, so this counts bytes.
  if (/^[^ \t-\r]{8,256}$/.test(name))
    return { tenant, principal: id, name, digest: computeJsonDigest(request) };

  throw new ProvisoError("IDENTIFIER_INVALID", "An Idempotency-Key has 8 to 256 bytes, and no whitespace.");
}
