import { ProvisoError } from "../core/error.ts";
import type { Limits, Rate } from "./limits.ts";

/** A token bucket, which starts full. */
class Bucket {
  readonly #rate: Rate;
  #left: number;
  #at = performance.now();

  constructor(rate: Rate) {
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

interface Share {
  readonly bucket: Bucket;
  requests: number;
  bytes: number;
}

const mostStrangers = 10_000;

/** Keeps one token, or one address with none, from taking the server from the others. */
export class Throttle {
  readonly #limits: Limits;
  readonly #shares = new Map<string, Share>();
  readonly #strangers = new Map<string, Bucket>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Admits a request whose body will take `bytes` of memory, and gives the way to end it. */
  admit(tokenId: string, bytes: number): () => void {
    const { rate, inFlight, inFlightBytes } = this.#limits;
    const share = this.#shares.get(tokenId) ?? { bucket: new Bucket(rate), requests: 0, bytes: 0 };
    this.#shares.set(tokenId, share);

    if (share.requests >= inFlight) throw limited(`This token already has ${inFlight} requests in flight.`);
    if (share.bytes + bytes > inFlightBytes) {
      throw limited(`This token's requests in flight hold over ${inFlightBytes} bytes.`);
    }
    if (!share.bucket.take()) throw limited(`This token sent over ${rate.perSecond} requests a second.`);

    share.requests++;
    share.bytes += bytes;

    return () => {
      share.requests--;
      share.bytes -= bytes;
    };
  }

  /** Only refusals count, so good tokens behind the same proxy are never locked out. */
  countStranger(address: string): void {
    if (this.#strangers.size >= mostStrangers) this.#strangers.clear();

    const bucket = this.#strangers.get(address) ?? new Bucket(this.#limits.strangerRate);
    this.#strangers.set(address, bucket);

    if (!bucket.take()) throw limited("This address sent too many requests with no usable token.");
  }
}

function limited(message: string): ProvisoError {
  return new ProvisoError("RATE_LIMITED", message);
}
