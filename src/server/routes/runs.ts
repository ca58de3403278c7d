import type { Route } from "../route.ts";
import { actRoutes } from "./runs/act.ts";
import { lookRoutes } from "./runs/look.ts";
import { reviewRoutes } from "./runs/review.ts";
import { streamRoutes } from "./runs/streams.ts";

export const runRoutes: readonly Route[] = [...lookRoutes, ...actRoutes, ...reviewRoutes, ...streamRoutes];
