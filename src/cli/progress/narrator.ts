import type { Progress } from "../../project/views.ts";
import { costInWords } from "../render/cost.ts";
import { marked } from "../render/marks.ts";
import { duration } from "../render/units.ts";
import { visible } from "../terminal/inert.ts";
import type { Screen } from "../terminal/screen.ts";
import { Echo } from "./echo.ts";
import { Footer } from "./footer.ts";

type Report<Type> = Extract<Progress, { type: Type }>;

interface Visit {
  readonly since: number;
  readonly echo: Echo;
  items?: string;
  lock?: string;
  agent?: string;
}

const causes = {
  visit: "",
  refresh: "to bring its gate up to date",
  resume: "again, where the run failed",
  outdated: "again, since files changed after it ran",
  renew: "to replace frames that no longer hold",
};

/** Tells a run's progress: in lines that stay and, on a terminal, a live row for each step at work. */
export class Narrator {
  readonly #screen: Screen;
  readonly #footer: Footer;
  readonly #visits = new Map<string, Visit>();
  #introduced = false;

  constructor(screen: Screen) {
    this.#screen = screen;
    this.#footer = new Footer(screen, () => [...this.#visits].map(([step, visit]) => liveRow(step, visit)));
  }

  /** Only output waits for the screen: a slow reader holds the command back instead of filling memory. */
  report(progress: Progress): Promise<void> | undefined {
    const text = this.#tell(progress);

    this.#footer.start();
    if (text === "") return undefined;

    const written = this.#footer.printAbove(text);
    return progress.type === "output" ? written : undefined;
  }

  interrupted(): void {
    if (this.#visits.size > 0) void this.#footer.printAbove(this.#line("stopping", "Stopping…"));
  }

  /** The run has stopped: shows what is left, and clears the screen for a prompt or the last lines. */
  rest(): void {
    const left = [...this.#visits.values()].map(({ echo }) => echo.end());

    this.#visits.clear();
    this.#footer.stop();
    void this.#screen.write(left.join(""));
  }

  #tell(progress: Progress): string {
    switch (progress.type) {
      case "run":
        return this.#introduce(progress);
      case "step_started":
        return this.#started(progress);
      case "attempt_started":
        return this.#attempted(progress);
      case "items":
        this.#visit(progress.step).items = `${progress.done}/${progress.total} items`;
        return "";
      case "lock_wait":
        this.#visit(progress.step).lock = progress.lock;
        return this.#line("waiting", `${progress.step} waits for the lock ${progress.lock}`);
      case "output":
        return this.#visit(progress.step).echo.push(progress.item, progress.bytes);
      case "step_finished":
        return this.#finished(progress);
    }
  }

  #introduce({ run, workflow, resumed }: Report<"run">): string {
    if (this.#introduced) return "";
    this.#introduced = true;

    const { paint } = this.#screen;
    return `${resumed ? "Resuming" : "Starting"} run ${visible(run)} of ${paint("bold", visible(workflow))}\n`;
  }

  #started({ step, visit, cause }: Report<"step_started">): string {
    const note = causes[cause] || (visit > 1 ? `visit ${visit}` : "");

    this.#visit(step);
    return this.#screen.isTerminal && note === "" ? "" : this.#line("running", `${step} started`, [note]);
  }

  #attempted({ step, item, attempt, agent }: Report<"attempt_started">): string {
    const visit = this.#visit(step);
    const name = item === null ? step : `${step}[${item}]`;
    const words = [attempt > 1 && `attempt ${attempt}`, agent !== visit.agent && `uses ${agent}`].filter(
      Boolean,
    );

    visit.lock = undefined;
    visit.agent = agent;
    return words.length > 0
      ? visit.echo.endLine(item) + this.#line("running", `${name} ${words.join(" ")}`)
      : "";
  }

  #finished({ step, outcome, reason, held, advisory, cost }: Report<"step_finished">): string {
    const visit = this.#visits.get(step);
    const excused = advisory && outcome !== "passed";
    const words = held ? `${step} still holds` : `${step} ${outcome.replaceAll("_", " ")}`;
    const took = visit && !held ? duration(performance.now() - visit.since) : "";
    const notes = [
      excused ? "advisory" : "",
      visit?.agent ?? "",
      visit?.items ?? "",
      took,
      cost ? `cost ${costInWords(cost)}` : "",
    ];

    this.#visits.delete(step);

    const line = this.#line(excused ? "warning" : outcome, reason ? `${words}: ${reason}` : words, notes);
    return (visit?.echo.end() ?? "") + line;
  }

  #visit(step: string): Visit {
    const visit = this.#visits.get(step) ?? { since: performance.now(), echo: new Echo(step, this.#screen) };

    this.#visits.set(step, visit);
    return visit;
  }

  #line(state: string, words: string, notes: readonly string[] = []): string {
    const aside = notes.filter(Boolean).join(", ");

    return `${marked(state, words, this.#screen)}${this.#screen.paint("dim", aside && ` (${aside})`)}\n`;
  }
}

function liveRow(step: string, { since, items, lock, agent, echo }: Visit): string {
  const parts = [
    step,
    agent,
    duration(performance.now() - since),
    items,
    lock && `waits for ${lock}`,
    echo.aside,
  ];

  return visible(parts.filter(Boolean).join("  "));
}
