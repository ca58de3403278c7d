// The zod building blocks that the protocol's schemas share.

import { z } from "zod";

export type ParseResult<T> = { readonly value: T } | { readonly fault: string };

/** An optional member. The protocol treats `null` as absent. */
export function optional<T extends z.ZodType>(schema: T) {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

/**
 * A list whose length is checked before its items, so that a huge invalid list gives one error and not
 * millions.
 */
export function boundedArray<T extends z.ZodType>(item: T, maxItems = 10_000) {
  return z.array(z.unknown()).max(maxItems).pipe(z.array(item));
}

export const u32 = z.int().min(0).max(0xffff_ffff);

export const nonEmpty = z.string().min(1, "must not be empty");

export const nonBlank = z.string().regex(/\S/, "must not be blank");

export const digest = z
  .string()
  .regex(/^sha256:[0-9a-f]{64}$/, "must be sha256: and 64 lower-case hex digits");

export const time = z.iso
  .datetime("must be a real time written as YYYY-MM-DDTHH:MM:SSZ")
  .regex(/T\d\d:\d\d:\d\d/);

/** Parses input, and returns the value or the first error. */
export function parseWith<T extends z.ZodType>(schema: T, input: unknown): ParseResult<z.output<T>> {
  const result = schema.safeParse(input);
  if (result.success) return { value: result.data };

  const { path = [], message = "" } = result.error.issues[0] ?? {};

  return { fault: path.length > 0 ? `${path.join(".")}: ${message}` : message };
}
