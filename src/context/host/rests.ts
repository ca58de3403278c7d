/** Remembers failures for a moment, since a gate is evaluated many times in one command. */
export interface Rests {
  /** How the provider failed, if that was only just now. */
  faultOf(id: string): string | undefined;
  /** `askedAt` is when the request that failed began, by the same clock. */
  begin(id: string, fault: string, askedAt: number): void;
}

export const restMs = 3000;

export function rests(clock: () => number = () => performance.now()): Rests {
  const resting = new Map<string, { fault: string; from: number; until: number }>();

  return {
    faultOf(id) {
      const rest = resting.get(id);

      return rest && clock() < rest.until ? rest.fault : undefined;
    },

    begin(id, fault, askedAt) {
      const now = clock();

      // Time lost on one provider is no rest for another, or two that hang would take turns for ever.
      for (const rest of resting.values()) {
        if (rest.until > askedAt) rest.until += now - Math.max(askedAt, rest.from);
        rest.from = now;
      }

      resting.set(id, { fault, from: now, until: now + restMs });
    },
  };
}
