import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AwsClient } from "aws4fetch";
import { findProgram, freePort } from "./programs.ts";

/** SeaweedFS, if it is installed. */
export const weed = findProgram("weed");

/** A real S3 server on loopback, in a scratch folder, that refuses all but its one key. */
export interface S3Server {
  readonly port: number;
  /** Of its one bucket, with the key: a value for `PROVISO_BLOB_URL`. Any prefix may follow. */
  readonly url: string;
  /** A signed request for a path in the bucket, such as `/key` or `?list-type=2`. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** `crash` kills it, where `fast` lets it close its files, which takes some seconds. */
  stop(how?: "fast" | "crash"): Promise<void>;
  start(): Promise<void>;
  remove(): Promise<void>;
}

export async function startS3(): Promise<S3Server> {
  if (!weed) throw new Error("SeaweedFS is not installed: there is no weed on PATH.");

  const data = mkdtempSync(join(tmpdir(), "proviso-s3-"));
  const [accessKey, secretKey] = ["proviso", randomBytes(16).toString("hex")];
  const identity = { name: "proviso", credentials: [{ accessKey, secretKey }], actions: ["Admin"] };
  writeFileSync(join(data, "s3.json"), JSON.stringify({ identities: [identity] }));

  const port = await freePort();
  const flags = await flagsFor(data, port);
  const client = new AwsClient({
    accessKeyId: accessKey,
    secretAccessKey: secretKey,
    service: "s3",
    retries: 0,
  });
  let child: ChildProcess | undefined;

  const abandon = (): void => void child?.kill("SIGKILL");
  process.on("exit", abandon);

  /** SeaweedFS takes its very first write at once, and then holds all others until it has been up for 15 s. */
  async function takesWrites(): Promise<boolean> {
    const write = async (): Promise<boolean> =>
      (await server.fetch("/ready", { method: "PUT", body: "ready" })).ok;
    await (await server.fetch("", { method: "PUT" })).text();

    return (await write()) && write();
  }

  const server: S3Server = {
    port,
    url: `http://${accessKey}:${secretKey}@127.0.0.1:${port}/proviso`,
    fetch: (path, init) => client.fetch(`http://127.0.0.1:${port}/proviso${path}`, init),

    async start() {
      child = spawn(weed, flags, { cwd: data, env: { HOME: data, TMPDIR: data }, stdio: "ignore" });

      while (!(await takesWrites().catch(() => false))) {
        if (child.exitCode !== null)
          throw new Error(`SeaweedFS exited with ${child.exitCode} as it started.`);
        await sleep(100);
      }
    },

    async stop(how = "crash") {
      if (child?.kill(how === "fast" ? "SIGTERM" : "SIGKILL")) await once(child, "exit");
      child = undefined;
    },

    async remove() {
      await server.stop("crash");
      process.off("exit", abandon);
      rmSync(data, { recursive: true, force: true });
      for (const socket of socketsOf(flags)) rmSync(socket, { force: true });
    },
  };

  await server.start();
  return server;
}

/** SeaweedFS puts these in /tmp whatever it is told. */
function socketsOf(flags: readonly string[]): string[] {
  return flags
    .filter((flag) => flag.includes(".port.grpc="))
    .map((flag) => flag.replace(/^-(\w+)\.port\.grpc=(\d+)$/, "/tmp/seaweedfs-$1-grpc-$2.sock"));
}

async function flagsFor(data: string, port: number): Promise<string[]> {
  const listeners = ["master.port", "volume.port", "filer.port"].flatMap((name) => [name, `${name}.grpc`]);
  const ports = new Set([port]);
  while (ports.size < listeners.length + 2) ports.add(await freePort());

  return [
    "server",
    `-dir=${data}`,
    "-master.electionTimeout=1s",
    "-ip=127.0.0.1",
    "-ip.bind=127.0.0.1",
    "-master.telemetry=false",
    "-master.peers=none",
    "-master.volumeSizeLimitMB=1024",
    "-volume.max=64",
    "-volume.minFreeSpace=0",
    "-volume.preStopSeconds=0",
    `-filer.localSocket=${join(data, "filer.sock")}`,
    "-s3",
    `-s3.config=${join(data, "s3.json")}`,
    `-s3.localSocket=${join(data, "s3.sock")}`,
    "-s3.port.iceberg=0",
    ...["s3.port", "s3.port.grpc", ...listeners].map((name, index) => `-${name}=${[...ports][index]}`),
  ];
}
