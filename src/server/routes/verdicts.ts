// Routes that show a verdict, the places that it cites and the files that it judged.
import * as z from "zod";
import type { VerdictView } from "../../project/queries/verdict/attempt.ts";
import {
  getCitedContent,
  getJudgedFile,
  type VerdictWithEvidence,
} from "../../project/queries/verdict/evidence.ts";
import { loadJudgedExecution } from "../../service/executions/verdict.ts";
import { openRunRequest } from "../../service/runs/principal-scope.ts";
import { loadServedVerdict } from "../../service/runs/relayed-bytes.ts";
import { createDownload } from "../reply.ts";
import { defineRoute, type Route, type RouteCall, readsRuns } from "../route.ts";
import { verificationResult } from "./verification-schemas.ts";

type VerdictCall = RouteCall<unknown, unknown>;

const attemptPath = "/v1/runs/{run}/attempts/{attempt}/verdict";
const bytesType = "application/octet-stream";

const marked = z.object({ before: z.string(), marked: z.string(), after: z.string() });
const name = z.string();

const place = z.union([
  z.object({ kind: z.enum(["page", "slide", "passage", "value"]), name, text: marked }),
  z.object({
    kind: z.literal("lines"),
    name,
    lines: z.array(z.object({ number: z.int(), cited: z.boolean(), text: marked })),
  }),
  z.object({
    kind: z.literal("cell"),
    name,
    grid: z.object({
      columns: z.array(z.string()),
      rows: z.array(z.object({ number: z.int(), cells: z.array(z.string()) })),
      cited: z.object({ column: z.string(), row: z.int(), content: marked }),
    }),
  }),
  z.object({ kind: z.literal("image"), name, type: z.string() }),
  z.object({ kind: z.literal("unavailable"), reason: z.string() }),
]);

export const verdictRoutes: readonly Route[] = [
  defineRoute({
    ...readsRuns,
    path: attemptPath,
    summary: "Show the result of a verify step's attempt",
    reply: z.object({
      run: z.string(),
      step: z.string(),
      item: z.string().nullable(),
      judged_at: z.string(),
      result: verificationResult,
    }),

    async handle(call): Promise<VerdictView> {
      const { run, step, item, judged_at, result } = await findAttemptVerdict(call);

      return { run, step, item, judged_at, result };
    },
  }),
  ...createEvidenceRoutes({ ...readsRuns, path: attemptPath }, findAttemptVerdict),
  ...createEvidenceRoutes(
    { method: "GET", scope: "cards:read", codes: "wyrd", path: "/v1/verification/executions/{execution_id}" },
    ({ service, principal, params }) => loadJudgedExecution(service, principal, params.execution_id ?? ""),
  ),
];

async function findAttemptVerdict({
  service,
  principal,
  params,
}: VerdictCall): Promise<VerdictWithEvidence & VerdictView> {
  const { run = "", attempt = "" } = params;

  return loadServedVerdict(await openRunRequest(service, principal, run), attempt);
}

function createEvidenceRoutes(
  base: Pick<Route, "method" | "scope" | "codes" | "path">,
  find: (call: VerdictCall) => Promise<VerdictWithEvidence>,
): Route[] {
  return [
    defineRoute({
      ...base,
      path: `${base.path}/citations/{requirement}/{number}`,
      summary: "Show the place that a citation names, with its quote marked",
      reply: place,
      handle: async (call) =>
        getCitedContent(await find(call), call.params.requirement ?? "", call.params.number ?? ""),
    }),
    defineRoute({
      ...base,
      path: `${base.path}/evidence/{slot}`,
      summary: "Read the file that was judged in a slot",
      reply: bytesType,

      async handle(call) {
        const bytes = await getJudgedFile(await find(call), call.params.slot ?? "");

        return createDownload(bytes);
      },
    }),
  ];
}
