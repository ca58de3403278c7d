import { ProvisoError } from "../../core/error.ts";
import { own } from "../../core/json.ts";
import type { Service } from "../service.ts";
import { type Acting, isElsewhere, type Someone, upon } from "./acting.ts";
import { ask, type Question } from "./ask.ts";
import { type Matter, matters } from "./matters.ts";

type Matters = typeof matters;
type Given<Name extends keyof Matters> = Parameters<Matters[Name]["act"]>[1];
type View<Name extends keyof Matters> = Awaited<ReturnType<Matters[Name]["act"]>>;

const byName: Readonly<Record<string, Matter<unknown, unknown>>> = matters;

/** Does the matter here, or has a process of the run's own runner do it. So any server answers for any run. */
export async function atHolder<Name extends keyof Matters>(
  service: Service,
  principal: Someone,
  run: string,
  name: Name,
  given: Given<Name>,
): Promise<View<Name>> {
  return relay(await upon(service, principal, run), name, given);
}

export async function relay<Name extends keyof Matters>(
  acting: Acting,
  name: Name,
  given: Given<Name>,
): Promise<View<Name>> {
  const matter = byName[name] as Matter<Given<Name>, View<Name>>;
  if (!isElsewhere(acting)) return matter.act(acting, given);

  const { service, who, run, holder } = acting;
  const { shared } = service;
  const outcome = shared ? await ask(service, shared, holder, { who, run, matter: name, given }) : "unheard";
  if (typeof outcome === "object") return outcome.view as View<Name>;

  if (outcome === "unanswered" && matter.records) {
    throw new ProvisoError(
      "RUNNER_UNAVAILABLE",
      `This request was passed to the runner ${holder} and no answer came, so it may or may not have been recorded. ` +
        `Look at run ${run} before you send it again.`,
    );
  }

  return (matter.afar ?? matter.act)(acting, given).catch((error: unknown) => {
    if (!(error instanceof ProvisoError && error.code === "RUN_ELSEWHERE")) throw error;

    throw new ProvisoError(
      "RUNNER_UNAVAILABLE",
      `Run ${run} works in the folder of the runner ${holder}, which does not answer, and its files are not ` +
        "knowable from here. Nothing was recorded. Start `proviso worker` in that folder, then try again.",
    );
  });
}

/** The holder's side. It never asks on. */
export async function answerHere(acting: Acting, { matter: name, given }: Question): Promise<unknown> {
  const matter = own(byName, name);
  if (matter) return matter.act(acting, given);

  throw new ProvisoError(
    "RUNNER_UNAVAILABLE",
    "The run's runner has an older proviso, which cannot do this. Upgrade it.",
  );
}
