// The subjects that a gate binds at one moment, with their digests.

import { computeJsonDigest, type Digest, type Subjects } from "../core/digest.ts";

/** An entry that matches nothing, or a file or folder that cannot be read. */
export interface MissingSubject {
  /** The entry as written, or the path. */
  readonly key: string;
  /** A name to show in place of the key. */
  readonly label?: string;
  /** Finishes a sentence that starts with the key: "matches no file", "cannot be read (EACCES)". */
  readonly reason: string;
  /** See `Subject.implied`. */
  readonly implied?: true;
}

export interface Subject {
  readonly digest: Digest;
  /** A file's size. */
  readonly size?: number;
  /** The content of a subject that is no file. */
  readonly text?: string;
  /** Set if no entry of `binds` names it: it is a file's mode or link, or something that an effect reads. */
  readonly implied?: true;
  /** Set for an implied file that the effect's command moves, removes, edits or rebuilds. */
  readonly mayChange?: true;
  /** Set for an implied file that the effect reads in place, so it is left out of `$PROVISO_APPROVED_DIR`. */
  readonly staysOutOfCopy?: true;
}

/** The subjects that were found, by key, and the entries that are missing. Immutable. */
export class SubjectSet {
  readonly missing: readonly MissingSubject[];
  readonly found: ReadonlyMap<string, Subject>;
  #subjects: Subjects | undefined;
  #digest: Digest | undefined;
  #declared: SubjectSet | undefined;
  /** The last subjects that were found to be equal. Several rules ask about the same decision. */
  #equal: Subjects | undefined;

  constructor(found: ReadonlyMap<string, Subject>, missing: readonly MissingSubject[] = []) {
    this.found = found;
    this.missing = missing;
  }

  /** A set with one missing entry and nothing else. */
  static ofMissing(key: string, reason: string): SubjectSet {
    return new SubjectSet(new Map(), [{ key, reason }]);
  }

  /** Merges sets. Where a key is both declared and implied, the declared one wins. */
  static union(parts: readonly SubjectSet[]): SubjectSet {
    const [first, ...rest] = new Set(parts);
    if (first && rest.length === 0) return first;

    const found = new Map(first?.found);
    const missing = new Map(first?.missing.map((entry) => [entry.key, entry]));
    for (const part of rest) {
      for (const [key, subject] of part.found)
        if (!subject.implied || !found.has(key)) found.set(key, subject);
      for (const entry of part.missing)
        if (!entry.implied || !missing.has(entry.key)) missing.set(entry.key, entry);
    }

    return new SubjectSet(found, [...missing.values()]);
  }

  /** Without the implied subjects. A decision stored in format 1 covers only these. */
  get declared(): SubjectSet {
    this.#declared ??= new SubjectSet(
      new Map([...this.found].filter(([, { implied }]) => !implied)),
      this.missing.filter(({ implied }) => !implied),
    );

    return this.#declared;
  }

  get firstKey(): string | undefined {
    return this.found.keys().next().value;
  }

  get subjects(): Subjects {
    if (this.#subjects) return this.#subjects;

    const subjects: Record<string, Digest> = Object.create(null);
    for (const [key, { digest }] of this.found) subjects[key] = digest;
    this.#subjects = subjects;

    return subjects;
  }

  /**
   * Whether exactly the `count` subjects in `known` were found, with the same digests. It does not build
   * `subjects`.
   */
  equalsSubjects(known: Subjects, count: number): boolean {
    if (count !== this.found.size) return false;
    if (known === this.#equal) return true;
    for (const [key, { digest }] of this.found) if (known[key] !== digest) return false;
    this.#equal = known;

    return true;
  }

  /** The digest of the subjects that were found, even if others are missing. */
  get foundDigest(): Digest {
    this.#digest ??= computeJsonDigest(this.subjects);

    return this.#digest;
  }

  /**
   * The digest of the whole set. `null` while any subject is missing, so that it never matches a decision.
   */
  get digest(): Digest | null {
    return this.missing.length > 0 ? null : this.foundDigest;
  }
}
