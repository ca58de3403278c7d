import type { ReactElement } from "react";
import { Link } from "wouter";
import { path } from "../../api/client.ts";
import { UntrustedText } from "../../ui/text.tsx";
import { ActionForm, FactList, type ItemProps } from "./form.tsx";

const labels: Readonly<Record<string, string>> = {
  max: "New limit",
  max_per_call: "New limit for a call",
  max_tokens: "New limit of tokens",
};

/** The inbox item for a run that a budget holds: shows the totals, and sets new limits. */
export function BudgetItem({ item: { run, totals, needs = {} }, onDone }: ItemProps): ReactElement | null {
  if (!totals) return null;

  const { id, currency, max, spent, reserved, unknown_calls } = totals;
  const tooLow = Object.keys(needs).length > 0;

  return (
    <ActionForm
      url={path`/v1/runs/${run}/budgets/${id}`}
      label={tooLow ? "Raise the limit" : "Set the limit and resume"}
      footer={
        <div className="inbox-limits">
          {Object.entries(tooLow ? needs : { max }).map(([name, least]) => (
            <label key={`${name} ${least}`}>
              <span>
                {labels[name]} {name !== "max_tokens" && <UntrustedText>{`(${currency})`}</UntrustedText>}
              </span>
              <input className="field" name={name} inputMode="decimal" defaultValue={least ?? ""} required />
            </label>
          ))}
        </div>
      }
      onDone={() => onDone(`Changed the limits of ${id}.`)}
    >
      <FactList
        facts={{
          Budget: id,
          Limit: `${max} ${currency}`,
          Spent: `${spent} ${currency}`,
          Reserved: `${reserved} ${currency}`,
          "Calls of unknown cost": unknown_calls > 0 ? `${unknown_calls}` : null,
          Tokens: totals.max_tokens === undefined ? null : `${totals.tokens_spent} of ${totals.max_tokens}`,
        }}
      />
      <p>
        {tooLow && "The least that allows one more attempt is filled in. "}
        <Link href={path`/runs/${run}/spend`}>See what was spent</Link>
      </p>
    </ActionForm>
  );
}
