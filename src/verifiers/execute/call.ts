// Prepares a card's extract, code and agent calls, by reading their inputs.

import type { CallModel } from "../../agents/model.ts";
import { digestOf } from "../../core/digest.ts";
import { type Json, own } from "../../core/json.ts";
import type { Got } from "../../core/result.ts";
import { extractorVersion } from "../../documents/extraction.ts";
import type { Media } from "../../documents/media.ts";
import type { Given } from "../agent/ask.ts";
import { endpointFor } from "../agent/route.ts";
import type { AgentCall, CodeCall, ExtractCall, Path, Requirement } from "../card/verifier.ts";
import type { Provenance, Route, ToolCallRecord } from "../result.ts";
import { type Execution, type Gap, gravest, inconclusive } from "./execution.ts";
import { evidenceIn, type Found, readAll } from "./read.ts";

export type Answer = Got<Json> & { readonly retryAfterMs?: number };

/** A call whose inputs have all been read, so that it can be attempted. */
export interface Ready {
  readonly sources: readonly string[];
  attempt(signal: AbortSignal, timeoutMs: number | undefined): Promise<Answer>;
  readonly toolCalls?: readonly ToolCallRecord[];
}

/** The step or requirement that makes a call. */
export interface Caller {
  readonly id: string;
  readonly requirement?: Requirement;
}

type Call = ExtractCall | CodeCall | AgentCall;

export function ready(execution: Execution, call: Call, caller: Caller): Ready | Gap {
  switch (call.kind) {
    case "extract":
      return readyExtract(execution, call);
    case "code":
      return readyCode(execution, call, caller);
    case "agent":
      return readyAgent(execution, call, caller);
  }
}

export function provenanceOf(execution: Execution, call: Call, id: string): Provenance {
  switch (call.kind) {
    case "extract":
      return { kind: "extract", version: extractorVersion };
    case "code":
      return { kind: "code", sha256: digestOf(call.source).slice("sha256:".length), runtime: call.runtime };
    case "agent": {
      const { ref, prompt } = call.agent;
      const route = routeOf(execution, call, id);
      return { kind: "agent", ...(ref && { agent: ref }), ...(prompt.ref && { prompt: prompt.ref }), route };
    }
  }
}

function readyExtract(execution: Execution, { slot }: ExtractCall): Ready | Gap {
  const evidence = evidenceIn(execution, slot);
  if ("gap" in evidence) return evidence;
  if (evidence.kind !== "media") return inconclusive(`the input ${slot} is no file`);

  return { sources: [slot], attempt: (signal) => execution.host.extractor.extract(evidence, signal) };
}

function readyCode(execution: Execution, call: CodeCall, { requirement }: Caller): Ready | Gap {
  const inputs = readAll(execution, call.inputs, requirement);
  if ("gap" in inputs) return inputs;

  return {
    sources: sourcesOf(inputs.values()),

    async attempt(signal, timeoutMs) {
      const file = [...inputs.values()].find(({ path }) => mediaAt(execution, path));
      if (file)
        return {
          fault: `${file.path.text} is a file, which code cannot take: bind an extract step's output`,
        };

      const { runCode } = await import("../sandbox/run.ts");
      const args = Object.fromEntries(Array.from(inputs, ([name, { value }]) => [name, value]));

      return runCode({
        runtime: call.runtime,
        source: call.source,
        entrypoint: call.entrypoint,
        args,
        timeoutMs,
        signal,
      });
    },
  };
}

function readyAgent(execution: Execution, call: AgentCall, { id, requirement }: Caller): Ready | Gap {
  const inputs = readAll(execution, call.inputs, requirement);
  const workspace = readAll(execution, call.workspace, requirement);
  if ("gap" in inputs || "gap" in workspace)
    return gravest([inputs, workspace].filter((read) => "gap" in read)) as Gap;

  const { host, verifier } = execution;
  const toolCalls: ToolCallRecord[] = [];

  return {
    sources: sourcesOf([...inputs.values(), ...workspace.values()]),
    toolCalls,

    async attempt(signal) {
      const route = routeOf(execution, call, id);
      if (route.kind === "native" && host.refusesNative) {
        return { fault: "A server does not run the native route. Route the call to an entry of its agents." };
      }

      const endpoint = endpointFor(call.agent.prompt, route, host.deployments, host.env);
      if ("fault" in endpoint) return endpoint;

      const { askAgent } = await import("../agent/ask.ts");

      return askAgent({
        call,
        signal,
        dialect: verifier.dialect,
        isCheck: requirement !== undefined,
        endpoint: endpoint.value,
        inputs: given(execution, inputs),
        workspace: given(execution, workspace),
        extractor: host.extractor,
        callModel: recording(execution, id),
        onToolCall: (record) => void toolCalls.push(record),
      });
    },
  };
}

/** Wraps the model call so that its token usage is added to the execution. */
function recording({ host, usage }: Execution, id: string): CallModel {
  return async (request) => {
    const callModel = host.callModel ?? (await import("../../agents/call-model.ts")).callModel;
    const reply = await callModel(request);
    const tokens = reply.kind === "replied" ? reply.usage : undefined;

    if (reply.kind === "replied" || !reply.unserved) {
      const { model } = request.endpoint;
      usage.push({ id, model, input_tokens: tokens?.input ?? null, output_tokens: tokens?.output ?? null });
    }

    return reply;
  };
}

function given(
  execution: Execution,
  found: ReadonlyMap<string, Found & { readonly path: Path }>,
): Map<string, Given> {
  return new Map(
    Array.from(found, ([name, { path, sources, value }]): [string, Given] => {
      const media = mediaAt(execution, path);
      return [
        name,
        media ? { path, sources, media } : { path, sources, value, extracted: isExtracted(execution, path) },
      ];
    }),
  );
}

function isExtracted({ verifier }: Execution, path: Path): boolean {
  return (
    path.root === "output" &&
    verifier.stages.some((stage) =>
      stage.some(({ id, action }) => id === path.step && action.kind === "extract"),
    )
  );
}

function mediaAt({ evidence }: Execution, path: Path): Media | undefined {
  const whole = path.root === "input" && path.selectors.length === 0 ? evidence.get(path.slot) : undefined;

  return whole?.kind === "media" ? whole : undefined;
}

function routeOf({ host }: Execution, call: AgentCall, id: string): Route {
  return own(host.routes, id) ?? call.agent.route;
}

function sourcesOf(inputs: Iterable<Found>): readonly string[] {
  return [...new Set([...inputs].flatMap(({ sources }) => sources))];
}
