import type { Digest } from "../core/digest.ts";
import type { Head, Row } from "../journal/row.ts";
import type { Job } from "./jobs.ts";
import type { Shared } from "./shared.ts";

export type { Job, Shared };

/** Journals, blobs and locks. Every failure is a `ProvisoError` with a `STORE_` code. */
export interface Store {
  /** A journal's rows by `seq`, and its recorded head, from one snapshot. Nothing is verified here. */
  read(journal: string): Promise<{ readonly head: Head | undefined; readonly rows: readonly Row[] }>;
  /** Up to 1,000 of the rows that follow `seq`, for a reader that keeps up with a journal. */
  readAfter(journal: string, seq: number): Promise<readonly Row[]>;
  head(journal: string): Promise<Head | undefined>;
  /** Commits all of it durably, or nothing and `false` if a journal is not at its expected count. */
  commit(commit: Commit): Promise<boolean>;
  /** Newest first. */
  runs(filter?: RunFilter): Promise<readonly RunEntry[]>;
  /** Every journal that has a row or a head, so that `audit` sees strays of both kinds. */
  journals(): Promise<readonly string[]>;
  readonly blobs: Blobs;
  readonly locks: Locks;
  /** Set on a view that filters runs or adds to commits: the store itself. */
  readonly unwrapped?: Store;
  /** Set if other machines use this store too. */
  readonly shared?: Shared;
  /** Set if the content of blobs is in a bucket. */
  readonly bucket?: Bucket;
  /** Throws `STORE_MOVED` if the records go on elsewhere. Whatever says yes without writing must ask. */
  demandCurrent?(): void;
  close(): Promise<void>;
}

/** Lets clients upload evidence straight to the bucket. An `owner` is a tenant, as `fileNameOf` spells it. */
export interface Bucket {
  /** Of the blob of that name, if its content is in the bucket. */
  sizeOf(name: string): Promise<number | undefined>;
  presign(owner: string, sha256: string, size: number, seconds: number): Promise<Presigned>;
  /** Stores an upload as evidence if it has that digest, and gives its size. */
  accept(owner: string, sha256: string): Promise<number | undefined>;
  /** The sound uploads that are still to be accepted, as the evidence that they would become. */
  unaccepted(): AsyncIterable<Blob>;
  /** Accepts the old uploads that are sound, and removes the other old ones. */
  clearInbox(options: SweepOptions): Promise<Swept>;
}

export interface Presigned {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

export interface Commit {
  readonly appends: readonly Append[];
  readonly blobs?: readonly Blob[];
  /** Refuses the commit with `STORE_LEASE_LOST` unless the store still honours this. */
  readonly lease?: Lease;
  /** The ask that this answers. The commit is refused with `RUNNER_UNAVAILABLE` once that is given up or overdue. */
  readonly ask?: string;
  /** Queued if and only if the commit succeeds. For a shared store alone, whose journals and queue share a database. */
  readonly jobs?: readonly Job[];
}

/** With no rows, it only demands that the journal is still at `after`. */
export interface Append {
  readonly journal: string;
  /** How many events the journal must hold now: 0 for a new one. */
  readonly after: number;
  readonly rows: readonly Row[];
  /** For a run's journal: its line in the index once these rows are in. */
  readonly entry?: Omit<RunEntry, "run">;
}

/** An index over the runs' journals. It helps to find a run and never decides anything. */
export interface RunEntry {
  readonly run: string;
  readonly workflow: string;
  readonly plan: Digest;
  readonly status: string;
  /** Absent for the default tenant. */
  readonly tenant?: string;
  /** The runner that its start names. Only a shared store notes it, and only with the first row. */
  readonly runner?: string;
}

export interface RunFilter {
  readonly prefix?: string;
  readonly workflow?: string;
  /** `null` is the default tenant. */
  readonly tenant?: string | null;
  /** Leaves out the runs whose start names another runner. */
  readonly runner?: string;
  readonly statuses?: readonly string[];
  readonly limit?: number;
}

/** Content on its way into the store. It is kept once the commit that lists it succeeds. */
export interface Content extends AsyncIterable<Uint8Array> {
  /** Set where a part can be read without all that comes before it. */
  readonly seek?: { size(): Promise<number>; from(start: number): AsyncIterable<Uint8Array> };
}

export interface Blob {
  readonly digest: Digest;
  readonly size: number;
  /** Absent when the content is already durable outside the database. */
  readonly bytes?: Uint8Array;
}

export interface Blobs {
  /** Those of `digests` that the store lacks. */
  missing(digests: readonly Digest[]): Promise<readonly Digest[]>;
  /** The content in pieces, unverified, or `undefined` if the store lacks it. */
  read(digest: Digest): Promise<Content | undefined>;
  /** Starts content of any size. What was written outlives a killed process, until it is sealed. */
  spool(name: string): Spool;
  /** What an unsealed spool holds so far, from any process. */
  readSpool(name: string): Promise<Content | undefined>;
  /** Seals the spool that a dead process left, if there is one. */
  salvage(name: string): Promise<Blob | undefined>;
  /** Removes the blobs and spools that `keep` does not name, sparing any that may be about to be committed. */
  sweep(keep: Kept, options: SweepOptions): Promise<Swept>;
  /** Removes these blobs at once, whatever names them. Erasing again finishes an erasure that was cut short. */
  erase(names: readonly string[]): Promise<void>;
}

export interface SweepOptions {
  readonly dryRun: boolean;
  /** Told of each blob that leaves the database, or would. */
  onRemove?(name: string, size: number): void;
}

export interface Spool {
  write(bytes: Uint8Array): void;
  /** `undefined` if nothing was written. */
  seal(): Promise<Blob | undefined>;
}

export interface Kept {
  readonly digests: ReadonlySet<Digest>;
  readonly spools: ReadonlySet<string>;
  /** When the search for these began, in milliseconds. The grace counts back from then. The default is now. */
  readonly asOf?: number;
}

export interface Swept {
  readonly removed: number;
  readonly bytes: number;
}

/** Named locks that exclude other holders in this process and in others, and end with their process. */
export interface Locks {
  /** `undefined` if another holds it. A passing `isHeld` never causes that. */
  acquire(name: string, claim?: Claim): Promise<Lock | undefined>;
  isHeld(name: string): Promise<boolean>;
}

/** For a lock that guards work which may outlive its holder, on a machine that others cannot look at. */
export interface Claim {
  /** What the lock is taken for. */
  readonly owner: string;
  /** Asked about the last owner before the lock forgets it. `wasHere` if it held the lock on this runner. */
  hasLetGo(owner: string, wasHere: boolean): Promise<boolean>;
}

export interface Lock {
  /** Set where a holder can lose the lock and live on, such as after a pause. */
  readonly lease?: Lease;
  release(): Promise<void>;
}

/** A process's right to its locks and jobs, for as long as it keeps telling the database that it lives. */
export interface Lease {
  readonly id: string;
  /** Aborted with a `STORE_LEASE_LOST` error. A lost lease never comes back. */
  readonly lost: AbortSignal;
  /** Answers without waiting, so that nothing can come between it and an effect. It errs towards no. */
  holds(): boolean;
}
