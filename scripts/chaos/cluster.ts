import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { type PostgresServer, startPostgres } from "../services/postgres.ts";
import { freePort } from "../services/programs.ts";
import { type Relay, startRelay } from "../services/relay.ts";
import { startS3 } from "../services/s3.ts";
import { Member } from "./member.ts";
import { writeProject } from "./project.ts";
import type { Scale } from "./scale.ts";
import { until, within } from "./wait.ts";

/** What undoes each thing that was started, oldest first. */
export type Cleanup = (() => Promise<void>)[];

export interface Setting {
  readonly cli: string;
  readonly scratch: string;
  readonly scale: Scale;
  readonly budget: number;
  readonly ledger: string;
  readonly receiver: string;
}

/** Two runners, each with a server and two workers, on one database and one bucket. */
export interface Cluster {
  readonly postgres: PostgresServer;
  /** Everyone's way to the blob store. */
  readonly bucket: Relay;
  readonly folders: readonly string[];
  readonly servers: readonly Member[];
  readonly workers: readonly Member[];
  readonly urls: readonly string[];
  /** A person's. */
  readonly token: string;
  isUp(): boolean;
  /** What the command prints with `--json`, whatever its exit code. */
  command<Printed>(...args: string[]): Promise<Printed>;
}

export async function startCluster(setting: Setting, cleanup: Cleanup): Promise<Cluster> {
  const { cli, scratch } = setting;
  const keep = <T extends { remove(): Promise<void> }>(service: T): T => {
    cleanup.push(service.remove);
    return service;
  };

  const [postgres, s3] = await Promise.all([startPostgres().then(keep), startS3().then(keep)]);
  const bucket = await startRelay(s3.url);
  cleanup.push(bucket.close);

  const env = {
    PATH: process.env.PATH,
    LEDGER: setting.ledger,
    PROVISO_DATABASE_URL: postgres.url,
    PROVISO_BLOB_URL: bucket.url,
    PROVISO_LEASE_SECONDS: `${setting.scale.leaseSeconds}`,
  };
  const folders = [join(scratch, "east"), join(scratch, "west")] as const;
  for (const folder of folders) writeProject(folder, setting.budget);

  const command = <Printed>(...args: string[]): Promise<Printed> =>
    printedBy([cli, ...args], folders[0], env);
  const { token } = await command<{ token: string }>("token", "create", "--actor", "human");

  async function enlist(name: string, cwd: string, args: readonly string[]): Promise<Member> {
    const relay = await startRelay(postgres.url);
    const own = { ...env, PROVISO_DATABASE_URL: relay.url };
    const member = new Member(
      { name, argv: [cli, ...args], cwd, env: own, log: join(scratch, `${name}.log`) },
      relay,
    );
    cleanup.push(() => member.retire());

    return member;
  }

  const servers: Member[] = [];
  const workers: Member[] = [];
  const urls: string[] = [];
  const allow = ["--allow-origin", setting.receiver];

  for (const folder of folders) {
    for (const _ of [1, 2]) workers.push(await enlist(`worker-${workers.length + 1}`, folder, ["worker"]));

    const port = `${await freePort()}`;
    servers.push(await enlist(`server-${servers.length + 1}`, folder, ["serve", "--port", port, ...allow]));
    urls.push(`http://127.0.0.1:${port}`);
  }

  const isUp = (): boolean => [...servers, ...workers].every((member) => member.isUp);
  if (!(await until(isUp, within(60)))) throw new Error("The servers and workers did not all start.");

  return { postgres, bucket, folders, servers, workers, urls, token, isUp, command };
}

async function printedBy<Printed>(
  argv: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<Printed> {
  const options = { cwd, env, maxBuffer: 2 ** 28, timeout: 120_000 };
  const { stdout } = await promisify(execFile)(process.execPath, [...argv, "--json"], options).catch(
    (failure) => failure,
  );

  const printed = JSON.parse(stdout || '{"error": {"message": "It printed nothing."}}');
  if (printed.error) throw new Error(`proviso ${argv[1]} failed. ${printed.error.message}`);

  return printed;
}
