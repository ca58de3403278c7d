// The server's Prometheus metrics.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

/** Requests, work done, and Node's usual process metrics. No label holds a tenant or a user's text. */
export class Metrics {
  inFlight = 0;
  readonly #registry = new Registry();
  readonly #counters = new Map<string, Counter>();

  readonly #requests = new Counter({
    name: "proviso_http_requests_total",
    help: "Requests answered.",
    labelNames: ["route", "status"],
    registers: [this.#registry],
  });

  readonly #durations = new Histogram({
    name: "proviso_http_request_duration_seconds",
    help: "Time until the reply began.",
    labelNames: ["route"],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers: [this.#registry],
  });

  readonly #inFlightGauge = new Gauge({
    name: "proviso_http_requests_in_flight",
    help: "Requests and streams that are open.",
    registers: [this.#registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.#registry });
  }

  /** Adds one to `proviso_NAME_total`. Every use of a name must give the same label names. */
  count(name: string, labels: Readonly<Record<string, string>> = {}): void {
    const counter =
      this.#counters.get(name) ??
      new Counter({
        name: `proviso_${name}_total`,
        help: `The number of ${name.replaceAll("_", " ")}.`,
        labelNames: Object.keys(labels),
        registers: [this.#registry],
      });

    this.#counters.set(name, counter);
    counter.inc(labels);
  }

  observe(route: string, status: number, seconds: number): void {
    this.#requests.inc({ route, status });
    this.#durations.observe({ route }, seconds);
  }

  async respond(): Promise<Response> {
    this.#inFlightGauge.set(this.inFlight);

    return new Response(await this.#registry.metrics(), {
      headers: { "content-type": this.#registry.contentType },
    });
  }
}
