// The schemas of names, versions and references, which all kinds of card share.

import * as z from "zod";
import type { Json, JsonObject } from "../../../core/json.ts";

export const cardName = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{2,63}$/, "must be 3 to 64 lower-case letters, digits, - or _, the first a letter");

export const identifier = /^[a-zA-Z_][a-zA-Z0-9_]*$/;

export const inputName = z.string().regex(identifier, "must be letters, digits or _, the first no digit");

export const id = z
  .string()
  .regex(
    /^[a-zA-Z_][a-zA-Z0-9_-]{0,127}$/,
    "must be 1 to 128 letters, digits, - or _, the first a letter or _",
  );

export const featureName = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,63}$/, "must be 1 to 64 lower-case letters, digits, - or _, the first a letter");

export const version = z
  .string()
  .max(256)
  .regex(
    /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$/,
    "must be a semantic version, such as 1.0.0",
  );

export const filePath = z.string().min(1).max(1024);

export const cardRef = z
  .strictObject({
    kind: z.string(),
    name: cardName,
    version,
    space: cardName.optional(),
    uid: z.string().optional(),
  })
  .meta({ id: "cardRef" });

/** A card is already known to be JSON when it is validated, so these schemas need not check again. */
export const json = z.unknown() as z.ZodType<Json>;

export const jsonObject = z.record(z.string(), json) as z.ZodType<JsonObject>;
