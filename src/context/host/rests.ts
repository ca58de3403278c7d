/** Remembers a provider's failure for a few seconds, because one command evaluates a gate many times. */
export interface Cooldowns {
  /** The provider's failure, if it is still cooling down. */
  findRecentFault(id: string): string | undefined;
  /** Starts a cooldown. `askedAt` is when the failed request began, on the same clock. */
  begin(id: string, fault: string, askedAt: number): void;
}

export const cooldownMs = 3000;

export function createCooldowns(clock: () => number = () => performance.now()): Cooldowns {
  const active = new Map<string, { fault: string; from: number; until: number }>();

  return {
    findRecentFault(id) {
      const cooldown = active.get(id);

      return cooldown && clock() < cooldown.until ? cooldown.fault : undefined;
    },

    begin(id, fault, askedAt) {
      const now = clock();

      // Extend the other cooldowns by the time spent waiting. Otherwise two providers that hang would be
      // retried in turn for ever.
      for (const cooldown of active.values()) {
        if (cooldown.until > askedAt) cooldown.until += now - Math.max(askedAt, cooldown.from);
        cooldown.from = now;
      }

      active.set(id, { fault, from: now, until: now + cooldownMs });
    },
  };
}
