import { limits } from "../limits.ts";

/**
 * Source code that runs inside QuickJS before the user's code. It installs `console`, and returns a function
 * that calls the entry point and serializes its result. That function refuses values that `JSON.stringify`
 * would silently change. A BigInt crosses as a string: `marker`, then its digits.
 */
export const driver = `(print, marker) => {
  const { parse, stringify } = JSON;
  const log = (...values) => print(values.map((value) => typeof value === "string" ? value : typeof value).join(" ") + "\\n");
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  function refuse(what) {
    throw { message: "the result is not JSON: it holds " + what };
  }

  const open = [];

  function strictly(key, value) {
    while (open.length > 0 && open.at(-1) !== this) open.pop();
    if (open.length > ${limits.depth}) throw { message: "the result is nested more than ${limits.depth} levels deep" };
    open.push(value);

    const type = typeof value;
    if (type === "number" && !Number.isFinite(value)) refuse(value);
    if (type === "bigint") return marker + value;
    if (type === "function" || type === "symbol") refuse("a " + type);
    if (type === "undefined" && Array.isArray(this)) refuse("undefined in an array");
    if (value === null && this[key] instanceof Date) refuse("an invalid Date");
    if (type !== "object" || value === null || Array.isArray(value)) return value;

    const tag = Object.prototype.toString.call(value).slice(8, -1);
    return tag === "Object" ? value : refuse("a value of type " + tag);
  }

  const revive = (_, value) =>
    typeof value === "string" && value.startsWith(marker) ? BigInt(value.slice(marker.length)) : value;

  return async (loading, name, args) => {
    const module = await loading;
    const entry = module[name] ?? module.__entry();
    if (typeof entry !== "function") throw { message: "the code has no function " + name };

    const result = await entry(parse(args, args.includes(marker) ? revive : undefined));
    if (result === undefined) throw { message: name + " returned nothing" };

    return stringify(result, strictly);
  };
}`;
