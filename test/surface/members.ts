import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

const source = join(import.meta.dirname, "../../src");
const isView = /^[A-Z]\w+View$/;

/** The members of the library's exports, and of every view: the types that `--json` and the routes answer with. */
export function membersOfTypes(): { library: string[]; views: string[] } {
  const index = join(source, "index.ts");
  const files = readdirSync(source, { recursive: true, encoding: "utf8" })
    .filter((name) => /^(project|service|hooks)\b/.test(name))
    .map((name) => join(source, name))
    .filter(
      (path) => path.endsWith(".ts") && /export (interface|type) \w+View\b/.test(readFileSync(path, "utf8")),
    );

  const program = ts.createProgram([index, ...files], {
    module: ts.ModuleKind.NodeNext,
    lib: ["lib.es2023.d.ts"],
    types: [],
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
  });
  const checker = program.getTypeChecker();

  const exportsOf = (file) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  const nameOf = (type) => type.aliasSymbol?.name ?? type.symbol?.name ?? "";
  const isOurs = (symbol) =>
    symbol.declarations?.some((node) => node.getSourceFile().fileName.startsWith(source));

  function pathsOf(type, path, above = []) {
    // A view and an exact number are each listed once, under their own name.
    const isListedApart = isView.test(nameOf(type)) || nameOf(type) === "ExactNumber";
    if (above.includes(type) || (above.length > 0 && isListedApart)) return [];

    const below = (inner, suffix) => pathsOf(inner, path + suffix, [...above, type]);
    if (type.isUnion()) return type.types.flatMap((each) => pathsOf(each, path, above));
    if (checker.isArrayType(type)) return below(checker.getTypeArguments(type)[0], "[]");
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return [];

    const members = type.getProperties().filter(isOurs);
    const parameters = type.getCallSignatures().flatMap((signature) => signature.getParameters());
    const values = type.getStringIndexType();

    return [
      ...members.flatMap((each) => [
        `${path}.${each.name}`,
        ...below(checker.getTypeOfSymbol(each), `.${each.name}`),
      ]),
      ...parameters.flatMap((each, n) => below(checker.getTypeOfSymbol(each), `(${n})`)),
      ...(values ? below(values, ".*") : []),
    ];
  }

  function linesOf(exported) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const type =
      symbol.flags & ts.SymbolFlags.Function
        ? checker.getTypeOfSymbol(symbol)
        : checker.getDeclaredTypeOfSymbol(symbol);

    return [exported.name, ...pathsOf(type, exported.name)];
  }

  return {
    library: exportsOf(index).flatMap((each) => (isView.test(each.name) ? [each.name] : linesOf(each))),
    views: files
      .flatMap(exportsOf)
      .filter(({ name }) => isView.test(name))
      .flatMap(linesOf),
  };
}

/** The path of each key that a JSON Schema allows. A definition is listed once, under its own name. */
export function keysOfSchema(schema, path = ""): string[] {
  if (typeof schema !== "object" || schema === null) return [];

  const entries = (key) => Object.entries(schema[key] ?? {});

  return [
    ...entries("properties").flatMap(([key, inner]) => [
      `${path}.${key}`,
      ...keysOfSchema(inner, `${path}.${key}`),
    ]),
    ...entries("definitions").flatMap(([name, inner]) => keysOfSchema(inner, `#${name}`)),
    ...["anyOf", "oneOf", "allOf"].flatMap(entries).flatMap(([, inner]) => keysOfSchema(inner, path)),
    ...keysOfSchema(schema.items, `${path}[]`),
    ...keysOfSchema(schema.additionalProperties, `${path}.*`),
  ];
}
