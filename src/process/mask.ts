// Masks secrets in text and in streams, in their plain and encoded forms.

export interface Masker {
  /** The values that it hides, for a process that takes over the masking. */
  readonly secrets: readonly string[];
  /** The declared secrets that this process has no value for, and so cannot find. */
  readonly unset: readonly string[];
  text(text: string): string;
  /** Whether a secret occurs in `bytes`. */
  holds(bytes: Uint8Array): boolean;
  stream(): MaskedStream;
}

export interface MaskedStream {
  /** All that is safe to show so far. Bytes that could begin a secret wait for the next call. */
  push(bytes: Uint8Array): Uint8Array;
  end(): Uint8Array;
}

const stars = Buffer.from("***");
const nothing: Buffer = Buffer.alloc(0);

const noMasking: Omit<Masker, "unset"> = {
  secrets: [],
  text: (text) => text,
  holds: () => false,
  stream: () => ({ push: (bytes) => bytes, end: () => nothing }),
};

/** The base64 of a shorter secret would turn up in other data by chance. */
const shortestEncoded = 6;

/** Each secret as it is, JSON-escaped, URL-encoded and in base64. */
export function listSpellings(secrets: readonly string[]): string[] {
  const spellings = secrets.flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    ...listUrlSpellings(secret.toWellFormed()),
    ...listBase64Spellings(Buffer.from(secret)),
  ]);

  return [...new Set(spellings)].filter((spelling) => spelling !== "");
}

/** Encoders differ on a space, on `/` and on `!'()*`. */
function listUrlSpellings(secret: string): string[] {
  const loose = encodeURIComponent(secret);
  const strict = loose.replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  const form = new URLSearchParams({ "": secret }).toString().slice(1);

  return [loose, strict, form, strict.replaceAll("%20", "+"), strict.replaceAll("%2F", "/")];
}

/** Inside longer data, such as `user:secret`, a secret starts at any of the three places of a base64 group. */
function listBase64Spellings(secret: Buffer): string[] {
  if (secret.length < shortestEncoded) return [];

  const inside = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), secret])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + secret.length) * 4) / 3)),
  );

  return [secret.toString("base64"), ...inside].flatMap((text) => [
    text,
    text.replaceAll("+", "-").replaceAll("/", "_"),
    // The `base64` command breaks its lines here.
    text.replace(/.{76}(?=.)/g, "$&\n"),
  ]);
}

/** Replaces each spelling of each secret with `***`. Secrets that overlap become one `***`. */
export function createMasker(secrets: readonly string[], unset: readonly string[] = []): Masker {
  const present = listSpellings(secrets);
  if (present.length === 0) return { ...noMasking, unset };

  const needles = present.map((spelling) => Buffer.from(spelling));

  return {
    secrets: secrets.filter((secret) => secret !== ""),
    unset,
    text(text) {
      if (!present.some((spelling) => text.includes(spelling))) return text;
      const bytes = Buffer.from(text);
      return mask(bytes, needles, 0, bytes.length).shown.toString();
    },
    holds: (bytes) => needles.some((needle) => asBuffer(bytes).includes(needle)),
    stream: () => createMaskedStream(needles),
  };
}

function createMaskedStream(needles: readonly Buffer[]): MaskedStream {
  let held = nothing;
  let covered = 0;

  function release(bytes: Buffer, limit: number): Buffer {
    const { shown, reached } = mask(bytes, needles, covered, limit);
    held = Buffer.from(bytes.subarray(limit));
    covered = reached - limit;
    return shown;
  }

  return {
    push(piece) {
      const bytes = held.length > 0 ? Buffer.concat([held, piece]) : asBuffer(piece);
      return release(bytes, Math.min(...needles.map((needle) => findPartialMatch(bytes, needle))));
    },
    end: () => release(held, held.length),
  };
}

/**
 * Masks the secrets that start before `limit`. The first `covered` bytes belong to a secret that is already
 * masked.
 */
function mask(
  bytes: Buffer,
  needles: readonly Buffer[],
  covered: number,
  limit: number,
): { shown: Buffer; reached: number } {
  const matches = needles.flatMap((needle) => findMatches(bytes, needle, limit)).sort((a, b) => a[0] - b[0]);
  const parts: Buffer[] = [];
  let reached = covered;

  for (const [start, end] of matches) {
    if (start >= reached) parts.push(bytes.subarray(reached, start), stars);
    reached = Math.max(reached, end);
  }

  const rest = bytes.subarray(reached, limit);
  return {
    shown: parts.length > 0 ? Buffer.concat([...parts, rest]) : rest,
    reached: Math.max(reached, limit),
  };
}

function findMatches(bytes: Buffer, needle: Buffer, limit: number): [number, number][] {
  const matches: [number, number][] = [];

  for (let at = bytes.indexOf(needle); at >= 0 && at < limit; at = bytes.indexOf(needle, at + 1)) {
    matches.push([at, at + needle.length]);
  }
  return matches;
}

/**
 * The index from which the end of `bytes` could be the start of `needle`, or the length of `bytes` if there
 * is none.
 */
function findPartialMatch(bytes: Buffer, needle: Buffer): number {
  for (let at = Math.max(0, bytes.length - needle.length + 1); at < bytes.length; at++) {
    if (bytes[at] === needle[0] && needle.compare(bytes, at, bytes.length, 0, bytes.length - at) === 0)
      return at;
  }
  return bytes.length;
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
