/** Wraps a function so that it runs once for each key. */
export function memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();

  return (key) => getOrCompute(known, key, compute);
}

/** The map's value for the key, computed and stored first if there is none. */
export function getOrCompute<Key, Value>(
  known: Map<Key, Value>,
  key: Key,
  compute: (key: Key) => Value,
): Value {
  let value = known.get(key);

  if (value === undefined) {
    value = compute(key);
    known.set(key, value);
  }

  return value;
}
