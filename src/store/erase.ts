import type { Blobs } from "./store.ts";

export interface ErasableBlobs extends Blobs {
  /** Removes these blobs at once, whatever names them. Erasing again finishes an erasure that was cut short. */
  erase(names: readonly string[]): Promise<void>;
}
