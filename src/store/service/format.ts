/** Entry N takes the tables from format N to N + 1. Once released, an entry never changes. */
export const migrations: readonly (readonly string[])[] = [[]];
