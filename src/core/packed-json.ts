// JSON for plain data that holds Maps and Sets, outside arrays. It reads faster than `v8.deserialize` or a reviver,
// because only the values that lead to a Map or a Set are marked and visited.

interface Packed {
  readonly $set?: unknown[];
  readonly $map?: [unknown, unknown][];
  readonly $object?: [string, unknown][];
}

export function stringifyPacked(value: unknown): string {
  return JSON.stringify(pack(value));
}

export function parsePacked(text: string): unknown {
  return unpack(JSON.parse(text));
}

function pack(value: unknown): unknown {
  if (value instanceof Set) return { $set: [...value] };
  if (value instanceof Map) return { $map: Array.from(value, ([key, inner]) => [key, pack(inner)]) };
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;

  const members = Object.entries(value).map(([key, inner]) => ({ key, inner, packed: pack(inner) }));
  if (members.every(({ key, inner, packed }) => inner === packed && !key.startsWith("$"))) return value;

  return { $object: members.flatMap(({ key, packed }) => (packed === undefined ? [] : [[key, packed]])) };
}

function unpack(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;

  const { $set, $map, $object } = value as Packed;
  const entries = $map ?? $object;
  if (!entries) return $set ? new Set($set) : value;

  for (const entry of entries) entry[1] = unpack(entry[1]);

  return $map ? new Map($map) : Object.fromEntries(entries);
}
