import * as z from "zod";
import { getSpendOverview } from "../queries/spend-overview.ts";
import { spendOverviewView } from "../queries/views.ts";
import { defineOperation } from "./define.ts";

export const operation = defineOperation({
  input: z.strictObject({}),
  output: spendOverviewView,
  route: "GET /v1/spend",
  perform: (ws) => getSpendOverview(ws),
});
