// The inbox: everything that waits for a person, with a form or a link for each item.

import "./inbox.css";
import { CircleHelp, Coins, History, type LucideIcon, MessageSquareReply, Pause, Stamp } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Link } from "wouter";
import type { InboxItem } from "../../../../src/project/queries/inbox.ts";
import { path } from "../../api/client.ts";
import { useInbox } from "../../api/inbox.ts";
import { Card, Empty, Notice, Page } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import type { Tone } from "../../ui/state.tsx";
import { Ago, Foreign } from "../../ui/text.tsx";
import { DecidedBy } from "../review/decided-by.tsx";
import type { ItemProps } from "./act.tsx";
import { Budget } from "./budget.tsx";
import { Callback } from "./callback.tsx";
import { Resolution } from "./resolution.tsx";
import { Resume } from "./resume.tsx";

interface Kind {
  readonly Icon: LucideIcon;
  readonly tone: Tone;
  readonly says: string;
  readonly Body: (props: ItemProps) => ReactElement | null;
}

const kinds: Readonly<Record<InboxItem["for"] | "outdated", Kind>> = {
  decision: { Icon: Stamp, tone: "info", says: "needs a decision", Body: Decision },
  callback: { Icon: MessageSquareReply, tone: "info", says: "asks how to go on", Body: Callback },
  budget: { Icon: Coins, tone: "warn", says: "is held by a budget", Body: Budget },
  resolution: {
    Icon: CircleHelp,
    tone: "warn",
    says: "may or may not have had its effect",
    Body: Resolution,
  },
  outdated: { Icon: History, tone: "warn", says: "is out of date", Body: Resolution },
  resume: { Icon: Pause, tone: "warn", says: "was held back by another run", Body: Resume },
};

export default function Inbox(): ReactElement {
  const [done, setDone] = useState("");

  return (
    <Page
      name="Inbox"
      lede="What waits for a person, oldest first."
      actions={
        <p role="status" className="inbox-done">
          <Foreign>{done}</Foreign>
        </p>
      }
    >
      <Loaded query={useInbox()}>
        {({ items, broken }) => (
          <>
            {broken.map((run) => (
              <Notice key={run} tone="bad">
                <p>
                  The journal of run <code>{run}</code> does not verify. See <code>proviso audit</code>.
                </p>
              </Notice>
            ))}
            {items.length + broken.length === 0 && (
              <Card>
                <Empty title="Nothing waits for you">
                  Decisions, callbacks, budgets and uncertain effects appear here as they come up.
                </Empty>
              </Card>
            )}
            {items.map((item) => (
              <Item
                key={[item.run, item.step, item.for, item.since, item.doubt?.attempt].join()}
                item={item}
                onDone={setDone}
              />
            ))}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Item({ item, onDone }: ItemProps): ReactElement {
  const { Icon, tone, says, Body } = kinds[item.outdated ? "outdated" : item.for];

  return (
    <article className="card inbox-item">
      <span className={`inbox-icon tone-${tone}`}>
        <Icon size={18} aria-hidden />
      </span>
      <header>
        <h2>
          <Foreign>{item.step}</Foreign> <span className="inbox-says">{says}</span>
        </h2>
        <p className="inbox-origin muted">
          <Link href={path`/runs/${item.run}`}>
            <Foreign>{item.workflow}</Foreign>
          </Link>{" "}
          · <code>{item.run}</code> · <Ago at={item.since} />
        </p>
      </header>
      <div className="inbox-body">
        <Body item={item} onDone={onDone} />
      </div>
    </article>
  );
}

function Decision({ item: { run, step, grants = [], decided_elsewhere: other } }: ItemProps): ReactElement {
  return (
    <div className="inbox-row">
      <p>
        {other && (
          <>
            Since this run began: <DecidedBy summary={other} />{" "}
            {other.used && "An effect has used that approval, so this run would have its effect as well. "}
          </>
        )}
        Approving it{" "}
        {grants.length > 0 ? (
          <>
            unlocks{" "}
            <strong>
              <Foreign>{grants.join(", ")}</Foreign>
            </strong>
          </>
        ) : (
          "lets the run go on"
        )}
        .
      </p>
      <Link className="button primary" href={path`/runs/${run}/gates/${step}`}>
        Review
      </Link>
    </div>
  );
}
