import { appendFileSync, readFileSync, statSync } from "node:fs";

/** The outside world: one file that effects and the reviewer append to, so that its lines are in order of time. */
export type Line = Approving | Began | { readonly is: "ended"; readonly run: string; readonly pid: string };

/** Written before the approval is sent, so an effect that has no such line before it had none. */
export interface Approving {
  readonly is: "approving";
  readonly run: string;
  readonly version: string;
}

export interface Began {
  readonly is: "began";
  readonly run: string;
  readonly pid: string;
  readonly effect: string;
  readonly workflow: string;
  readonly runner: string;
  /** The bound file in the approved copy, and in the working folder. */
  readonly approved: string;
  readonly present: string;
}

/** The effect. It is not idempotent, and whatever it finds, it goes on. Each line is one write. */
export const effectScript = `
read -r approved < "$PROVISO_APPROVED_DIR/$FILE" || true
read -r present < "$FILE" || true
printf '{"is":"began","run":"%s","pid":"%s","effect":"%s","workflow":"%s","runner":"%s","approved":"%s","present":"%s"}\\n' \\
  "$PROVISO_RUN_ID" $$ "$PROVISO_EFFECT_ID" "$WORKFLOW" "\${PWD##*/}" "$approved" "$present" >> "$LEDGER"
sleep 0.05
printf '{"is":"ended","run":"%s","pid":"%s"}\\n' "$PROVISO_RUN_ID" $$ >> "$LEDGER"
echo '{"cost": "1.00"}' > "$PROVISO_USAGE"
echo "shipped $approved"
`;

export class Ledger {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
    appendFileSync(path, "");
  }

  append(line: Approving): void {
    appendFileSync(this.path, `${JSON.stringify(line)}\n`);
  }

  size(): number {
    return statSync(this.path).size;
  }

  hasEffectOf(run: string): boolean {
    return readFileSync(this.path).includes(`{"is":"began","run":"${run}"`);
  }

  lines(): Line[] {
    return readFileSync(this.path, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }
}
