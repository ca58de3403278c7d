// The types that describe a push before it runs.

import type { Rewrite } from "../journal/rewrites.ts";

export interface PushedCommit {
  /** The branch, tag or revision that the push names. */
  readonly name: string;
  readonly id: string;
}

/** A push that cannot be resolved in advance. The message says why, and what to write instead. */
export interface UnknownPush {
  readonly unknown: string;
  /** The commands that help, if naming the branch would not. */
  readonly next?: readonly string[];
}

/** What one or more pushes would do. */
export interface ResolvedPush {
  readonly commits: readonly PushedCommit[];
  readonly rewrites: readonly Rewrite[];
}

/** The refs as they will be when the push runs. */
export interface RefSource {
  /** Finds the commit that a name stands for. `undefined` if that commit will be made from the working tree. */
  resolve(name: string, dir: string): Promise<PushedCommit | UnknownPush | undefined>;
  /** Tags that will have been made or moved by then. */
  readonly newTags: readonly string[];
  /** The branch that will have been made and checked out. */
  readonly newBranch?: string | undefined;
  /** Whether a commit that is still to be made replaces HEAD's. */
  readonly hasAmended?: boolean;
}
