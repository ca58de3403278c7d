import type { ReactElement } from "react";
import { Link } from "wouter";
import { path } from "../../api/client.ts";
import { Act, type ItemProps } from "./act.tsx";

/** The inbox item for a run that stopped because the same effect was in doubt in another run. */
export function Resume({ item: { run, other_doubt: other }, onDone }: ItemProps): ReactElement | null {
  if (!other) return null;

  const link = <Link href={path`/runs/${other.run}`}>run {other.run}</Link>;
  if (!other.resolved)
    return <p>It has not started, because it is in doubt in {link}. Resolve that first.</p>;

  return (
    <Act
      url={path`/v1/runs/${run}/resume`}
      label="Resume"
      beside={<p>The doubt in {link} has been resolved. Resuming lets this run have the effect too.</p>}
      onDone={() => onDone(`Resumed run ${run}.`)}
    />
  );
}
