/** A process's right to its locks and jobs on a shared store. It expires unless the process keeps renewing it. */
export interface Lease {
  readonly id: string;
  /** Aborted with a `STORE_LEASE_LOST` error. A lost lease never comes back. */
  readonly lost: AbortSignal;
  /** Synchronous, so that nothing can happen between this check and an effect. In doubt it says no. */
  holds(): boolean;
}
