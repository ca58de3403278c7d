import type { IncomingMessage } from "node:http";
import type { JsonObject } from "../core/json.ts";
import type { Principal, Service } from "../service/service.ts";
import { type TokenCheck, tokenCheck } from "../service/tokens-check.ts";
import { checkSite, hostCheck, tokenOf } from "./credentials.ts";
import type { Limits } from "./limits.ts";
import { requestLog } from "./log.ts";
import type { Metrics } from "./metrics.ts";
import { isFault } from "./problem.ts";
import { Throttle } from "./throttle.ts";

export interface Leniency {
  /** A person may come to it by a link on another site. */
  readonly linkable?: boolean;
  /** A probe may call the server by any name. */
  readonly anyHost?: boolean;
}

/** What all requests to one server share. */
export class Door {
  readonly service: Service;
  readonly limits: Limits;
  readonly metrics: Metrics;
  readonly throttle: Throttle;
  readonly logRequest: (facts: JsonObject) => void;
  readonly #origin: string;
  readonly #checkToken: TokenCheck;
  readonly #checkHost: (host: string | undefined) => void;

  constructor(service: Service, listening: string, limits: Limits, metrics: Metrics) {
    this.service = service;
    this.limits = limits;
    this.metrics = metrics;
    this.throttle = new Throttle(limits);
    this.logRequest = requestLog(service.log);
    this.#origin = new URL(service.settings.url).origin;
    this.#checkToken = tokenCheck(service.tables);
    this.#checkHost = hostCheck([listening, service.settings.url]);
  }

  async authenticate({ headers, socket }: IncomingMessage): Promise<Principal> {
    try {
      this.#checkHost(headers.host);
      checkSite(headers, this.#origin);
      return await this.#checkToken(tokenOf(headers));
    } catch (error) {
      if (!isFault(error)) this.throttle.countStranger(socket.remoteAddress ?? "");
      throw error;
    }
  }

  /** For what needs no token. */
  checkCaller({ headers }: IncomingMessage, { linkable, anyHost }: Leniency): void {
    if (!anyHost) this.#checkHost(headers.host);
    if (!(linkable && headers["sec-fetch-dest"] === "document")) checkSite(headers, this.#origin);
  }

  stillAuthorized({ headers }: IncomingMessage): Promise<boolean> {
    return this.#checkToken(tokenOf(headers)).then(
      () => true,
      () => false,
    );
  }
}
