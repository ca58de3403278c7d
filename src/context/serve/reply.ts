// Request handling that the HTTP and stdio servers share.

import { errorMessage } from "../../core/error.ts";
import { isObject, type Json, type JsonObject, parseJson } from "../../core/json.ts";
import { isTooDeep } from "../../core/json-depth.ts";
import type { Provider } from "../provider.ts";

export const notJson = badRequest("The request is not JSON. Send one envelope as a JSON object.");
export const tooLarge = badRequest("The request is larger than 16 MiB. Ask about fewer frames at a time.");

export function badRequest(message: string): Json {
  return { type: "error", code: "bad_request", message };
}

export function parseEnvelope(text: string): Json | undefined {
  return isTooDeep(text) ? undefined : parseJson(text);
}

export function isShutdown(envelope: Json): boolean {
  return isObject(envelope) && envelope.type === "shutdown";
}

/**
 * Asks the provider for its reply. An exception becomes an `error` reply, so that the server keeps running.
 */
export async function answerSafely(provider: Provider, envelope: Json): Promise<Json | undefined> {
  try {
    return await provider.answer(envelope);
  } catch (error) {
    const id: JsonObject = isObject(envelope) && typeof envelope.id === "string" ? { id: envelope.id } : {};

    return { type: "error", ...id, code: "internal", message: errorMessage(error) };
  }
}
