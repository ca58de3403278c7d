import * as z from "zod";
import { getReview } from "../queries/review/review.ts";
import { reviewView } from "../queries/review/views.ts";
import { forDisplay } from "../runs/evaluate-gates.ts";
import { defineOperation } from "./define.ts";
import { gate, run } from "./inputs.ts";

export const operation = defineOperation({
  input: z.strictObject({ gate, run }),
  output: reviewView,
  route: "GET /v1/runs/{run}/gates/{gate}/review",
  relay: "repeatable",
  perform: (ws, { gate, run }) => getReview(ws, gate, { run }),

  async performWithoutRunner(ws, { gate, run }) {
    const view = await getReview(forDisplay(ws), gate, { run });

    return view.standing.digest === null ? { ...view, against: "nothing" as const, subjects: [] } : view;
  },
});
