export interface Masker {
  /** Each spelling that it hides, for a process that takes over the masking. */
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

const transparent: Omit<Masker, "unset"> = {
  secrets: [],
  text: (text) => text,
  holds: () => false,
  stream: () => ({ push: (bytes) => bytes, end: () => nothing }),
};

/** Replaces each secret, plain or JSON-escaped, with `***`. Secrets that overlap become one `***`. */
export function masker(secrets: readonly string[], unset: readonly string[] = []): Masker {
  const spellings = [...new Set(secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]))];
  const present = spellings.filter((spelling) => spelling !== "");
  if (present.length === 0) return { ...transparent, unset };

  const needles = present.map((spelling) => Buffer.from(spelling));

  return {
    secrets: present,
    unset,
    text(text) {
      if (!present.some((spelling) => text.includes(spelling))) return text;
      const bytes = Buffer.from(text);
      return mask(bytes, needles, 0, bytes.length).shown.toString();
    },
    holds: (bytes) => needles.some((needle) => view(bytes).includes(needle)),
    stream: () => maskedStream(needles),
  };
}

function maskedStream(needles: readonly Buffer[]): MaskedStream {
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
      const bytes = held.length > 0 ? Buffer.concat([held, piece]) : view(piece);
      return release(bytes, Math.min(...needles.map((needle) => unfinishedAt(bytes, needle))));
    },
    end: () => release(held, held.length),
  };
}

/** Masks the secrets that start before `limit`. The first `covered` bytes are under earlier stars. */
function mask(
  bytes: Buffer,
  needles: readonly Buffer[],
  covered: number,
  limit: number,
): { shown: Buffer; reached: number } {
  const matches = needles.flatMap((needle) => matchesOf(bytes, needle, limit)).sort((a, b) => a[0] - b[0]);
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

function matchesOf(bytes: Buffer, needle: Buffer, limit: number): [number, number][] {
  const matches: [number, number][] = [];

  for (let at = bytes.indexOf(needle); at >= 0 && at < limit; at = bytes.indexOf(needle, at + 1)) {
    matches.push([at, at + needle.length]);
  }
  return matches;
}

/** Where the longest ending of `bytes` starts that more bytes could turn into `needle`. */
function unfinishedAt(bytes: Buffer, needle: Buffer): number {
  for (let at = Math.max(0, bytes.length - needle.length + 1); at < bytes.length; at++) {
    if (bytes[at] === needle[0] && needle.compare(bytes, at, bytes.length, 0, bytes.length - at) === 0)
      return at;
  }
  return bytes.length;
}

function view(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
