/** Read access to a project's folder, for detectors. */
export interface ProjectFolder {
  has(path: string): boolean;
  /** Empty if the file cannot be read. */
  text(path: string): string;
  /** Empty if the folder cannot be read. */
  list(path: string): readonly string[];
}

export interface DetectedCheck {
  readonly id: string;
  readonly run: string;
}

export interface Toolchain {
  readonly name: string;
  readonly checks: readonly DetectedCheck[];
  /** Globs for the files that its tools write. A check that bound them would make itself stale. */
  readonly writes: readonly string[];
}

export type Detector = (folder: ProjectFolder) => Toolchain | undefined;
