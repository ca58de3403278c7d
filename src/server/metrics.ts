const boundsInSeconds = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];

interface RouteTally {
  readonly statuses: Map<number, number>;
  /** Not cumulative. The last is for all that took longer than any bound. */
  readonly buckets: number[];
  seconds: number;
}

/** What the server has done, in Prometheus's text format. No label holds a tenant or a user's text. */
export class Metrics {
  inFlight = 0;
  readonly #routes = new Map<string, RouteTally>();
  readonly #counters = new Map<string, Map<string, number>>();

  count(name: string, labels: Readonly<Record<string, string>> = {}): void {
    const series = this.#counters.get(name) ?? new Map<string, number>();
    let key = "";
    for (const label in labels) key += `${key && ","}${label}=${JSON.stringify(labels[label])}`;

    this.#counters.set(name, series.set(key, (series.get(key) ?? 0) + 1));
  }

  observe(route: string, status: number, seconds: number): void {
    const tally = this.#routes.get(route) ?? this.#firstTally(route);
    const bucket = boundsInSeconds.findLastIndex((bound) => bound < seconds) + 1;

    tally.statuses.set(status, (tally.statuses.get(status) ?? 0) + 1);
    tally.buckets[bucket] = (tally.buckets[bucket] ?? 0) + 1;
    tally.seconds += seconds;
  }

  text(): string {
    const routes = [...this.#routes];
    const { user, system } = process.cpuUsage();

    return [
      family("proviso_http_requests_total", "counter", routes.flatMap(requestSamples)),
      family("proviso_http_request_duration_seconds", "histogram", routes.flatMap(durationSamples)),
      family("proviso_http_requests_in_flight", "gauge", [` ${this.inFlight}`]),
      ...[...this.#counters].map(counterFamily),
      family("process_resident_memory_bytes", "gauge", [` ${process.memoryUsage.rss()}`]),
      family("process_cpu_seconds_total", "counter", [` ${(user + system) / 1e6}`]),
      family("process_start_time_seconds", "gauge", [` ${Math.round(performance.timeOrigin / 1000)}`]),
    ].join("");
  }

  #firstTally(route: string): RouteTally {
    const tally = { statuses: new Map(), buckets: [...boundsInSeconds.map(() => 0), 0], seconds: 0 };

    this.#routes.set(route, tally);
    return tally;
  }
}

/** Each sample is what follows the family's name on its line. */
function family(name: string, type: string, samples: readonly string[]): string {
  return `# TYPE ${name} ${type}\n${samples.map((sample) => `${name}${sample}\n`).join("")}`;
}

function counterFamily([name, series]: [string, Map<string, number>]): string {
  const samples = [...series].map(([labels, count]) => `${labels && `{${labels}}`} ${count}`);

  return family(`proviso_${name.replace(/^proviso_|_total$/g, "")}_total`, "counter", samples);
}

function requestSamples([route, { statuses }]: [string, RouteTally]): string[] {
  return [...statuses].map(([status, count]) => `{route="${route}",status="${status}"} ${count}`);
}

function durationSamples([route, { buckets, seconds }]: [string, RouteTally]): string[] {
  let total = 0;

  const cumulative = buckets.map((count, index) => {
    total += count;
    return `_bucket{route="${route}",le="${boundsInSeconds[index] ?? "+Inf"}"} ${total}`;
  });

  return [...cumulative, `_sum{route="${route}"} ${seconds}`, `_count{route="${route}"} ${total}`];
}
