// Tables of the keys of workflows and cards, from the descriptions in their JSON Schemas.
import { readFileSync } from "node:fs";
import { code, formatSentence, formatTable } from "./markdown.ts";

interface Schema {
  readonly $ref?: string;
  readonly description?: string;
  readonly required?: readonly string[];
  readonly enum?: readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | boolean;
  readonly items?: Schema;
  readonly anyOf?: readonly Schema[];
  readonly oneOf?: readonly Schema[];
  readonly definitions?: Readonly<Record<string, Schema>>;
}

/**
 * The keys of the mapping that `path` leads to, and the keys nested in those, as in `gate.binds`.
 * The keys in `folded` have a table of their own, so nothing nested in them is listed.
 */
export function formatKeys(
  file: "workflow" | "card",
  path: readonly string[],
  folded: readonly string[] = [],
): string {
  const root: Schema = JSON.parse(
    readFileSync(new URL(`../../schema/${file}.schema.json`, import.meta.url), "utf8"),
  );

  /** Looks through references, lists, maps of names and unions for the first schema that has keys. */
  function findMapping(schema: Schema | boolean | undefined): Schema | undefined {
    if (typeof schema !== "object") return undefined;
    if (schema.properties) return schema;

    const referenced = schema.$ref && root.definitions?.[schema.$ref.replace("#/definitions/", "")];
    const inner = [referenced || undefined, schema.items, schema.additionalProperties];

    return [...inner, ...(schema.anyOf ?? schema.oneOf ?? [])].map(findMapping).find(Boolean);
  }

  function listRows(mapping: Schema | undefined, prefix: string): string[][] {
    return Object.entries(mapping?.properties ?? {}).flatMap(([key, schema]) => {
      if (!schema.description)
        throw new Error(`Describe the key ${prefix}${key} in the schema of a ${file}.`);

      const sentences = [
        mapping?.required?.includes(key) && "Required.",
        formatSentence(schema.description),
        schema.enum && schema.enum.length > 1 && `One of ${schema.enum.map(code).join(", ")}.`,
      ];
      const joint = schema.items ? "[]." : typeof schema.additionalProperties === "object" ? ".NAME." : ".";

      return [
        [code(prefix + key), sentences.filter(Boolean).join(" ")],
        ...(folded.includes(key) ? [] : listRows(findMapping(schema), prefix + key + joint)),
      ];
    });
  }

  const mapping = path.reduce((outer, key) => findMapping(outer?.properties?.[key]), findMapping(root));
  if (!mapping) throw new Error(`The schema of a ${file} has no keys at ${path.join(".")}.`);

  return formatTable(["Key", "Meaning"], listRows(mapping, ""));
}
