// Rate and concurrency limits, for each token and for each address that sends no valid token.
import { ProvisoError } from "../core/error.ts";
import type { RateLimit, ServerLimits } from "./limits.ts";

/** A token bucket, which starts full. */
class Bucket {
  readonly #rate: RateLimit;
  #left: number;
  #at = performance.now();

  constructor(rate: RateLimit) {
    this.#rate = rate;
    this.#left = rate.burst;
  }

  take(): boolean {
    const now = performance.now();

    this.#left = Math.min(this.#rate.burst, this.#left + ((now - this.#at) * this.#rate.perSecond) / 1000);
    this.#at = now;
    if (this.#left < 1) return false;

    this.#left--;
    return true;
  }
}

interface TokenUsage {
  readonly bucket: Bucket;
  requests: number;
  bytes: number;
}

const maxTrackedAddresses = 10_000;

/** Keeps one client from starving the others. */
export class Throttle {
  readonly #limits: ServerLimits;
  readonly #usageByToken = new Map<string, TokenUsage>();
  readonly #bucketsByAddress = new Map<string, Bucket>();

  constructor(limits: ServerLimits) {
    this.#limits = limits;
  }

  /** Admits a request whose body will take `bytes` of memory, and returns the function to call when it ends. */
  admit(tokenId: string, bytes: number): () => void {
    const { rate, inFlight, inFlightBytes } = this.#limits;
    const usage = this.#usageByToken.get(tokenId) ?? { bucket: new Bucket(rate), requests: 0, bytes: 0 };
    this.#usageByToken.set(tokenId, usage);

    if (usage.requests >= inFlight)
      throw createRateLimitError(`This token already has ${inFlight} requests in flight.`);
    if (usage.bytes + bytes > inFlightBytes) {
      throw createRateLimitError(`This token's requests in flight hold over ${inFlightBytes} bytes.`);
    }
    if (!usage.bucket.take())
      throw createRateLimitError(`This token sent over ${rate.perSecond} requests a second.`);

    usage.requests++;
    usage.bytes += bytes;

    return () => {
      usage.requests--;
      usage.bytes -= bytes;
    };
  }

  /** Only refusals count, so good tokens behind the same proxy are never locked out. */
  countUnauthenticated(address: string): void {
    if (this.#bucketsByAddress.size >= maxTrackedAddresses) this.#bucketsByAddress.clear();

    const bucket = this.#bucketsByAddress.get(address) ?? new Bucket(this.#limits.unauthenticatedRate);
    this.#bucketsByAddress.set(address, bucket);

    if (!bucket.take())
      throw createRateLimitError("This address sent too many requests with no usable token.");
  }
}

function createRateLimitError(message: string): ProvisoError {
  return new ProvisoError("RATE_LIMITED", message);
}
