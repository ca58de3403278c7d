// The limits that protect the server from a slow or greedy client.

/** Each is far above what a real client brings. docs/reference/limits.md lists them. */
export interface ServerLimits {
  readonly connections: number;
  readonly headersMs: number;
  readonly bodyBytes: number;
  /** An unfinished body must grow by `paceBytes` in every `paceMs`. */
  readonly paceMs: number;
  readonly paceBytes: number;
  /** For each token. */
  readonly inFlight: number;
  readonly inFlightBytes: number;
  readonly rate: RateLimit;
  /** Of requests with no usable token, for each address. */
  readonly unauthenticatedRate: RateLimit;
  readonly shutdownMs: number;
}

export interface RateLimit {
  readonly perSecond: number;
  readonly burst: number;
}

export const defaultLimits: ServerLimits = {
  connections: 4096,
  headersMs: 10_000,
  bodyBytes: 1 << 20,
  paceMs: 10_000,
  paceBytes: 64 << 10,
  inFlight: 1024,
  inFlightBytes: 256 << 20,
  rate: { perSecond: 50_000, burst: 100_000 },
  unauthenticatedRate: { perSecond: 20, burst: 200 },
  shutdownMs: 25_000,
};
