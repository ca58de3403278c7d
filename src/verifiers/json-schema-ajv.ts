import { _, Ajv, type CodeKeywordDefinition, type ErrorObject, type Options, type Schema } from "ajv";
import { configure } from "safe-stable-stringify";
import { isObject, type Json } from "../core/json.ts";
import { quote } from "../workflow/nearest.ts";
import type { Validate } from "./json-schema.ts";

/** The meta-schemas take longer to compile than all else together, and each keyword checks its own value. */
const options: Options = {
  meta: false,
  validateSchema: false,
  strict: false,
  strictNumbers: true,
  validateFormats: false,
  ownProperties: true,
  inlineRefs: false,
  multipleOfPrecision: 9,
  strictSchema: "log",
  logger: { log: () => {}, error: () => {}, warn: refuseNonSchema },
};

export async function compileWithAjv(schema: Json, hasPatterns: boolean): Promise<Validate> {
  if (!isObject(schema) && typeof schema !== "boolean") throw new Error("a schema is a mapping or a boolean");
  // Its validator would return a promise, which reads as "fits".
  if (isObject(schema) && schema.$async) throw new Error("$async is not supported");

  const Validator = await validatorOf(isObject(schema) ? schema.$schema : undefined);
  const ajv = new Validator({ ...options, code: { optimize: false, ...(hasPatterns && (await linear())) } });
  const begin = boundReferences(ajv);

  ajv.removeKeyword("uniqueItems").addKeyword(uniqueItems);
  const validate = ajv.compile(schema as Schema);

  return (value) => {
    try {
      begin(value);
      return validate(value) ? undefined : describe(validate.errors?.at(-1));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return "the value cannot be checked: it is nested too deeply, or the schema's references loop or multiply";
    }
  };
}

/** Ajv takes `name: string` for a schema with the unknown keywords 0 to 5, which every value fits. */
function refuseNonSchema(warning: unknown): void {
  if (String(warning).endsWith('unknown keyword: "0"')) {
    throw new Error("a word or a list stands where a schema should. Write a mapping, such as {type: string}");
  }
}

async function validatorOf(draft: unknown): Promise<new (options: Options) => Ajv> {
  const name = String(draft ?? "2020-12");

  if (name.includes("2020-12")) return (await import("ajv/dist/2020.js")).Ajv2020;
  if (name.includes("draft-07")) return Ajv;

  throw new Error(`$schema is ${quote(name)}, but only the drafts 2020-12 and 07 are supported`);
}

async function linear(): Promise<Options["code"]> {
  const { RE2JS } = await import("re2js");

  const regExp = (source: string) => {
    const pattern = RE2JS.compile(RE2JS.translateRegExp(source));
    // Ajv tells patterns apart by their `toString`.
    return { test: (text: string) => pattern.matcher(text).find(), toString: () => source };
  };

  return { regExp: Object.assign(regExp, { code: "re2js" }) };
}

/** References that each lead to two more take exponential time, so a value gets a number that fits its size. */
function boundReferences(ajv: Ajv): (value: Json) => void {
  let followed = 0;
  let current: Json = null;
  let allowed: number | undefined;

  const follow = () => {
    if (++followed <= 50_000) return;

    allowed ??= 50_000 + 4 * JSON.stringify(current).length;
    if (followed > allowed) throw new RangeError("Too many references");
  };

  for (const keyword of ["$ref", "$dynamicRef", "$recursiveRef"]) {
    const original = ajv.getKeyword(keyword) as CodeKeywordDefinition | false;
    if (!original) continue;

    ajv.removeKeyword(keyword).addKeyword({
      ...original,
      before: "type",
      code(context, type) {
        context.gen.code(_`${context.gen.scopeValue("func", { ref: follow })}()`);
        original.code(context, type);
      },
    });
  }

  return (value) => {
    [followed, current, allowed] = [0, value, undefined];
  };
}

const sortedJson = configure({});

/** Ajv's own compares every pair. */
const uniqueItems = {
  keyword: "uniqueItems",
  type: "array",
  schemaType: "boolean",
  errors: false,
  error: { message: "must not have duplicate items" },
  validate: (unique: boolean, items: Json[]) =>
    !unique || new Set(items.map((item) => sortedJson(item))).size === items.length,
} as const;

function describe(error: ErrorObject | undefined): string {
  const place = error?.instancePath ? quote(error.instancePath) : "the value";
  const { additionalProperty, unevaluatedProperty, allowedValues } = error?.params ?? {};
  const extra = additionalProperty ?? unevaluatedProperty;

  if (extra !== undefined) return `${place} must not have the member ${quote(extra)}`;
  if (allowedValues) return `${place} must be one of ${JSON.stringify(allowedValues).slice(0, 200)}`;

  return `${place} ${error?.message ?? "does not fit the schema"}`;
}
