// The schema of a Verifier card.

import * as z from "zod";
import { mediaFormats } from "../../../documents/formats.ts";
import { driftCheckShape } from "../../drift/schema.ts";
import { operatorSchema } from "../../operators/schema.ts";
import { agentSpec } from "./agent.ts";
import { cardRef, featureName, filePath, id, inputName, json, jsonObject } from "./names.ts";

// A bound that has its own linking rule appears here only as `meta`, a hint for editors, so that breaking
// it is reported under that rule's name.

export const mostSteps = 1000;
export const mostRequirements = 10_000;

const path = z.string().max(1024);
const required = z.boolean().optional().describe("Default: true.");
const comparison = { operator: operatorSchema.meta({ id: "operator" }), expected: json.optional() };
const inputs = z.record(inputName, path).optional().describe("The path that each name is given.");

const slot = z.union([
  z.discriminatedUnion("type", [
    z.strictObject({
      type: z.literal("json"),
      schema: z.union([jsonObject, z.boolean()]).optional(),
      required,
    }),
    z.strictObject({
      type: z.literal("media"),
      formats: z.array(z.string().meta({ examples: [...mediaFormats] })).meta({ minItems: 1 }),
      max_bytes: z.int().meta({ minimum: 1 }).optional(),
      required,
    }),
    z.strictObject({ type: z.literal("trace"), required }),
    z.strictObject({
      type: z.literal("samples"),
      features: z.array(featureName).max(1000).meta({ minItems: 1 }),
    }),
  ]),
  path.describe("A group: verifiers.NAME.inputs.SLOT or verifiers.NAME.requirements.ID.outcome."),
]);

const agentCall = z.strictObject({
  kind: z.literal("agent"),
  agent: z.union([filePath, agentSpec, cardRef]),
  inputs,
  workspace: z.record(path, path).optional().describe("The path that each file below /inputs/ is given."),
});

const codeCall = z.strictObject({
  kind: z.literal("code"),
  source: z.strictObject({
    inline: z.string().optional(),
    file: filePath.optional(),
    artifact: z.strictObject({ card: z.union([filePath, cardRef]), path: filePath.optional() }).optional(),
  }),
  entrypoint: z.string(),
  inputs,
  runtime: z.enum(["python", "javascript"]).optional(),
});

const check = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("assert"), path: path.optional(), each: path.optional(), ...comparison }),
  z.strictObject({ kind: z.literal("trace"), on: path, span_selector: z.string(), ...comparison }),
  agentCall,
  codeCall,
  z.strictObject({ kind: z.literal("drift"), on: path, ...driftCheckShape }),
]);

const requirement = z.strictObject({ id, statement: z.string().min(1), check }).meta({ id: "requirement" });
const requirements = z.array(requirement).max(mostRequirements).optional();

const step = z.lazy(() =>
  z.strictObject({
    id,
    action: z.discriminatedUnion("kind", [
      z.strictObject({ kind: z.literal("extract"), from: path }),
      agentCall,
      codeCall,
    ]),
    depends_on: z.array(id).optional(),
    when: z.strictObject({ path, ...comparison }).optional(),
    requirements,
    timeout_seconds: z.number().meta({ exclusiveMinimum: 0, maximum: 86_400 }).optional(),
    retries: z.int().meta({ minimum: 0, maximum: 5 }).optional(),
  }),
);

const threshold = z.number().meta({ exclusiveMinimum: 0, maximum: 1 });

export const verifierSpec = z.strictObject({
  description: z.string().optional(),
  inputs: z.record(inputName.max(64), slot).optional().describe("The slots that evidence is put into."),
  steps: z.array(step).max(mostSteps).optional(),
  requirements,
  decide: z
    .union([z.literal("all"), z.strictObject({ pass_rate: z.strictObject({ threshold }) })])
    .optional(),
  context_capture: z.enum(["full", "hash", "redact"]).optional(),
  order_by: path
    .regex(/^(recorded_at|inputs\.\w+\..+)$/, "must be recorded_at or inputs.SLOT.FIELD")
    .optional(),
});

export type VerifierSpec = z.infer<typeof verifierSpec>;
export type SlotSpec = z.infer<typeof slot>;
export type StepSpec = z.infer<typeof step>;
export type RequirementSpec = z.infer<typeof requirement>;
export type CheckSpec = z.infer<typeof check>;
export type AgentCallSpec = z.infer<typeof agentCall>;
export type CodeCallSpec = z.infer<typeof codeCall>;
