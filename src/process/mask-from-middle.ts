import { createMasker, listSpellings, type MaskedStream } from "./mask.ts";

/** Shorter endings are not masked: output may start with them by chance, and they reveal little. */
const shortestEnding = 4;

/** Masks a stream whose start another process has read, so that it may begin in the middle of a secret. */
export function maskFromMiddle(secrets: readonly string[]): MaskedStream {
  const spellings = listSpellings(secrets).map((secret) => Buffer.from(secret));
  const whole = createMasker(secrets).stream();
  let head: Buffer | undefined = Buffer.alloc(0);

  function release(bytes: Buffer): Uint8Array {
    const hidden = Math.max(0, ...spellings.map((secret) => measureSecretEnding(bytes, secret)));
    head = undefined;

    return Buffer.concat([Buffer.from(hidden > 0 ? "***" : ""), whole.push(bytes.subarray(hidden))]);
  }

  return {
    push(piece) {
      if (!head) return whole.push(piece);

      const bytes = Buffer.concat([head, piece]);
      head = bytes;
      return spellings.some((secret) => secret.includes(bytes)) ? Buffer.alloc(0) : release(bytes);
    },
    end: () => Buffer.concat([head ? release(head) : Buffer.alloc(0), whole.end()]),
  };
}

/** The length of the longest ending of `secret` that `bytes` starts with. */
function measureSecretEnding(bytes: Buffer, secret: Buffer): number {
  for (let length = Math.min(bytes.length, secret.length); length >= shortestEnding; length--) {
    if (secret.subarray(-length).equals(bytes.subarray(0, length))) return length;
  }
  return 0;
}
