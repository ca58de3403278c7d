/** A value that is mostly at hand. Over a dataset, promises would cost more than the assertions do. */
export type Soon<T> = T | Promise<T>;

export function onceThere<T, R>(value: Soon<T>, use: (value: T) => Soon<R>): Soon<R> {
  return value instanceof Promise ? value.then(use) : use(value);
}
