/** A value, or a short explanation of why there is none. */
export type Fallible<T> = { readonly value: T } | Failure;

export interface Failure {
  readonly fault: string;
  /** Whether a retry might succeed. */
  readonly transient?: boolean;
}
