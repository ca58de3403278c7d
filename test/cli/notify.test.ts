import { readdirSync, readFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { describe } from "vitest";
import { approve, bash, files, repository, sh, tool, workflow } from "../hooks/repository.ts";
import { codeBlocks } from "../support/manual.ts";
import { type Scratch, test, until } from "../support/project.ts";

const settings = "../home/.config/proviso/settings.yaml";
const told = "../home/told";
const command = 'printf "%s\\n" "$PROVISO_MESSAGE" >> ~/told';

/** A loopback receiver, which answers as Slack's incoming webhooks do unless `answer` is replaced. */
async function listen(onTestFinished) {
  const receiver = { url: "", posts: [], answer: (response: ServerResponse): unknown => response.end("ok") };
  const server = createServer(async (request, response) => {
    receiver.posts.push({ path: request.url, body: JSON.parse((await request.toArray()).join("")) });
    receiver.answer(response);
  });

  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  onTestFinished(() => void server.close().closeAllConnections());
  receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return receiver;
}

/** The notifiers that this project's commands have started, and that still run. */
function listNotifiers({ root }: Scratch): number[] {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const args = readFileSync(`/proc/${pid}/cmdline`, "utf8");
      return args.includes("notifier.js") && args.includes(`${root}/`) ? Number(pid) : [];
    } catch {
      return [];
    }
  });
}

const settle = (project: Scratch) => until(() => listNotifiers(project).length === 0, 60_000);
const warnings = async (project: Scratch) => (await project.run("inbox", "--json")).json.warnings;

describe
  .skipIf(process.platform !== "linux")
  .concurrent("notify (reads /proc to see the notifier end)", () => {
    test("each wait is told once, however often and however many processes meet it", async ({
      scratch,
      expect,
    }) => {
      const project = await repository(scratch({ ...files, [settings]: { notify: { command } } }));
      const refuse = () => Promise.all([1, 2, 3].map(() => bash(project, "git push origin main")));

      await sh(project, "git push -q origin main; proviso run; proviso resume; true");
      await refuse();
      await settle(project);
      expect(project.lines(told)).toHaveLength(1);

      await sh(
        project,
        "proviso approve review && proviso resume && echo two > a.txt && git commit -qam two",
      );
      await settle(project);
      await refuse();
      await settle(project);
      await sh(project, "echo three > a.txt; git commit -qam three; proviso resume; true");
      await refuse();
      await settle(project);
      expect(project.lines(told).slice(1)).toEqual([
        "guarded: review waits for a decision (push was refused; 1 subject changed)",
      ]);

      // The wait ends without a decision, so the next refusal is a new one.
      await sh(
        project,
        "git reset -q --hard origin/main && proviso authorize push && echo four > a.txt; ! proviso authorize push",
      );
      await settle(project);
      expect(project.lines(told)).toHaveLength(3);
    });

    test("an agent's words stay text in the shell and in Slack, and each message has a link", async ({
      scratch,
      expect,
      onTestFinished,
    }) => {
      const name = "$(touch pwned) `touch pwned` <!channel> & *x*";
      const { url, posts } = await listen(onTestFinished);
      const notify = {
        command: `${command}; echo "$PROVISO_LINK" >> ~/told; cat > input`,
        webhook: `${url}/hook`,
        slack: `${url}/slack`,
        url: "https://review.example.invalid/",
      };
      const project = scratch({ ...files, "proviso.yaml": { ...workflow, name }, [settings]: { notify } });

      const { run } = (await project.run("run", "--json")).json;
      await settle(project);

      const message = `${name}: review waits for a decision (grants push)`;
      const link = `https://review.example.invalid/#/runs/${run}/gates/review`;
      const [hook, slack] = ["/hook", "/slack"].map((path) => posts.find((post) => post.path === path).body);

      expect(project.lines(told)).toEqual([message, link]);
      expect(readdirSync(project.path(`${settings}/..`)).sort()).toEqual(["input", "settings.yaml"]);
      expect(hook).toMatchObject({ type: "wait", message, link, item: { run, step: "review" } });
      expect(JSON.parse(project.read(`${settings}/../input`))).toEqual(hook);
      expect(JSON.stringify(slack)).not.toContain("<!");
      expect(slack.blocks.slice(0, 2).map(({ text }) => text)).toMatchObject([
        { type: "plain_text", text: expect.stringContaining("&lt;!channel&gt; &amp; *x*") },
        { type: "mrkdwn", text: `<${link}|Open the review page>` },
      ]);
    });

    test("a receiver that hangs holds up nothing, and a crash while sending repeats nothing", async ({
      scratch,
      expect,
      onTestFinished,
    }) => {
      const receiver = await listen(onTestFinished);
      const project = await repository(
        scratch({ ...files, [settings]: { notify: { webhook: receiver.url } } }),
      );
      receiver.answer = () => {};

      expect((await project.run("run")).code).toBe(3);
      await until(() => receiver.posts.length === 1);
      const [sender] = listNotifiers(project);
      expect((await bash(project, "git push origin main")).code).toBe(2);

      process.kill(sender, "SIGKILL");
      await project.run("resume");
      await settle(project);
      expect(receiver.posts).toHaveLength(1);
    });

    test("a refused delivery shows in the inbox, and goes with the next wait of any run", async ({
      scratch,
      expect,
      onTestFinished,
    }) => {
      const receiver = await listen(onTestFinished);
      const notify = { command, slack: `${receiver.url}/services/secret` };
      const project = scratch({
        ...files,
        "other.yaml": { ...workflow, name: "other" },
        [settings]: { notify },
      });
      receiver.answer = (response) => response.writeHead(404).end("no_service");

      expect((await project.run("run")).code).toBe(3);
      await settle(project);
      expect(await warnings(project)).toEqual([
        expect.stringContaining(`slack: ${receiver.url} answered 404.`),
      ]);

      const statuses = [503, 200, 200];
      receiver.answer = (response) => response.writeHead(statuses.shift()).end();
      await project.run("run", "other.yaml");
      await settle(project);

      expect(receiver.posts.map(({ body }) => body.text.split(":")[0])).toEqual([
        "guarded",
        "guarded",
        "guarded",
        "other",
      ]);
      expect(project.lines(told)).toHaveLength(2);
      expect(await warnings(project)).toBeUndefined();
    });

    test("settings with a mistake fail no run, and the inbox, `notify` and `doctor` say where it is", async ({
      scratch,
      expect,
    }) => {
      const project = scratch({
        ...files,
        [settings]: "notify:\n  slak: x\n  webhook: hooks.example.invalid/secret\n",
      });

      expect((await project.run("run")).code).toBe(3);
      await settle(project);
      const { code, stderr } = await project.run("notify");

      expect(code).toBe(2);
      expect(stderr).toMatch(/settings.yaml:2:.*Did you mean "slack".*settings.yaml:3:.*must be an http/s);
      expect(stderr).not.toContain("secret");
      expect(await warnings(project)).toEqual([expect.stringContaining("settings.yaml:2:")]);
      expect((await project.run("doctor", "--json")).json.checks).toContainEqual(
        expect.objectContaining({ area: "notify", status: "failed" }),
      );
    });

    test("the guide's settings work, also with a BOM and CRLF, and `notify` names the channel that fails", async ({
      scratch,
      expect,
      onTestFinished,
    }) => {
      const { url, posts } = await listen(onTestFinished);
      const [, example] = codeBlocks("docs/guides/review-what-waits.md", "yaml");
      const text = `\ufeff${example.replace(/https:\/\/\S+/g, url).replaceAll("\n", "\r\n")}`;
      const project = scratch({
        [settings]: text,
        "../bin/notify-send": '#!/bin/sh\necho "$2" >> ~/told; exit 3\n',
      });

      expect(await project.run("notify")).toMatchObject({
        code: 1,
        stdout: "✗ command: The command exited 3.\n✓ webhook: sent\n✓ slack: sent\n",
      });
      expect([posts.length, project.lines(told).length]).toEqual([2, 1]);
    });

    test("settings in the project are never read, and the guard keeps agents from the user's", async ({
      scratch,
      expect,
    }) => {
      const project = scratch({ ...files, "proviso/settings.yaml": { notify: { command } } });
      await sh(project, approve);

      expect((await project.run("notify", { env: { XDG_CONFIG_HOME: "." } })).stderr).toContain(
        "Nothing is set",
      );
      for (const call of [
        tool(project, "Write", { file_path: project.path(settings), content: "" }),
        bash(project, "echo 'notify: {}' > ~/.config/proviso/settings.yaml"),
        bash(project, "cp -r proviso $HOME/.config/proviso"),
      ]) {
        expect(await call).toMatchObject({
          code: 2,
          stderr: expect.stringContaining(".config/proviso"),
        });
      }
    });
  });
