import type { Trial } from "../trial.ts";
import { agentTrials } from "./agents.ts";
import { cardTrials } from "./cards.ts";
import { codeTrials } from "./code.ts";
import { contextTrials } from "./context.ts";
import { documentTrials } from "./documents.ts";
import { hookTrials } from "./hooks.ts";
import { judgeTrials } from "./judges.ts";
import { proofTrials } from "./proofs.ts";
import { serverTrials } from "./server.ts";
import { serviceTrials } from "./service.ts";
import { workflowTrials } from "./workflows.ts";

export const trials: readonly Trial[] = [
  workflowTrials,
  agentTrials,
  contextTrials,
  hookTrials,
  proofTrials,
  cardTrials,
  documentTrials,
  codeTrials,
  judgeTrials,
  serverTrials,
  serviceTrials,
].flat();
