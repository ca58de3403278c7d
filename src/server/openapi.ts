// Builds the OpenAPI document from the routes and their zod schemas.
import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import { problemSchema, problemType } from "./problem.ts";
import type { Route } from "./route.ts";

type Schema = z.core.JSONSchema.BaseSchema;

/** Turns a zod schema into JSON Schema. `name` is its place among the components, should it need one. */
type Describe = (schema: z.ZodType, name: string) => Schema;

export function buildOpenApi(routes: readonly Route[], url: string): object {
  const schemas: Record<string, Schema> = {};

  // A schema that refers to its own parts becomes a component, since `#` now means this whole document.
  const describe: Describe = (schema, name) => {
    const { $schema: _dialect, ...described } = z.toJSONSchema(schema, {
      io: "input",
      unrepresentable: "any",
    });
    const text = JSON.stringify(described);
    if (!text.includes('"$ref":"#')) return described;

    schemas[name] = JSON.parse(text.replaceAll('"$ref":"#', `"$ref":"#/components/schemas/${name}`));
    return { $ref: `#/components/schemas/${name}` };
  };

  const paths: Record<string, object> = { "/healthz": { get: health } };
  for (const route of routes) {
    paths[route.path] = {
      ...paths[route.path],
      [route.method.toLowerCase()]: describeRoute(route, describe),
    };
  }
  schemas.Problem = describe(problemSchema, "Problem");

  return {
    openapi: "3.1.0",
    info: { title: "proviso", version: manifest.version, description: manifest.description },
    servers: [{ url }],
    paths,
    components: { schemas, securitySchemes },
  };
}

const health = {
  operationId: "getHealthz",
  summary: "Tell that the process is alive",
  security: [],
  responses: { 200: { description: "It is.", content: { "application/json": {} } } },
};

const securitySchemes = {
  bearer: { type: "http", scheme: "bearer" },
  wyrd: { type: "apiKey", in: "header", name: "X-Wyrd-Access-Token", description: "`Bearer TOKEN`" },
};

const refusal = {
  description: "A refusal or a fault.",
  content: { [problemType]: { schema: { $ref: "#/components/schemas/Problem" } } },
};

function describeRoute(route: Route, describe: Describe): object {
  const words = route.path.match(/[a-z0-9]+/gi) ?? [];
  const id =
    route.method.toLowerCase() + words.map((word) => word[0]?.toUpperCase() + word.slice(1)).join("");
  const scopes = route.scope ? [route.scope] : [];

  const content = (kind: z.ZodType | string, name: string): object =>
    typeof kind === "string" ? { [kind]: {} } : { "application/json": { schema: describe(kind, id + name) } };
  const sent = route.body ?? route.upload;

  return {
    operationId: id,
    summary: route.summary,
    security: [{ bearer: scopes }, { wyrd: scopes }],
    parameters: [
      ...describePathParameters(route.path),
      ...describeQueryParameters(route.query, describe, id),
    ],
    ...(sent && { requestBody: { required: true, content: content(sent, "Body") } }),
    responses: {
      [route.status ?? 200]: { description: "Success.", content: content(route.reply, "Reply") },
      default: refusal,
    },
  };
}

function describePathParameters(path: string): object[] {
  return [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
}

function describeQueryParameters(query: z.ZodType | undefined, describe: Describe, id: string): object[] {
  const { properties = {}, required = [] } = query ? describe(query, `${id}Query`) : ({} as Schema);

  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
}
