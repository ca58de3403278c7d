/** The top of a project, as much of it as detection looks at. */
export interface Folder {
  has(path: string): boolean;
  /** Empty if the file cannot be read. */
  text(path: string): string;
  /** Empty if the folder cannot be read. */
  list(path: string): readonly string[];
}

export interface Check {
  readonly id: string;
  readonly run: string;
}

export interface Toolchain {
  readonly name: string;
  readonly checks: readonly Check[];
  /** Globs for what its tools write as they run, which no check may bind. */
  readonly writes: readonly string[];
}

export type Detector = (folder: Folder) => Toolchain | undefined;
