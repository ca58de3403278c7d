// Small components that the verdict page's sections share.

import { stringify } from "lossless-json";
import { ChevronRight } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { Foreign } from "../../ui/text.tsx";

const shortValue = 80;
const longestValue = 20_000;

interface FoldProps {
  readonly className: string;
  readonly summary: ReactNode;
  readonly children: ReactNode;
}

/** A collapsed section, whose content is neither rendered nor fetched until it is opened. */
export function Fold({ className, summary, children }: FoldProps): ReactElement {
  const [isOpen, setOpen] = useState(false);

  return (
    <details className={`verdict-fold ${className}`} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight size={16} aria-hidden />
        <span>{summary}</span>
      </summary>
      {isOpen && children}
    </details>
  );
}

/** A box that can be scrolled with the keyboard as well as the mouse. */
export function Scrolling({
  label,
  children,
}: {
  readonly label: string;
  readonly children: ReactNode;
}): ReactElement {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take the focus.
    <figure className="verdict-scrolling" tabIndex={0} aria-label={label}>
      {children}
    </figure>
  );
}

export function Value({ label, value }: { readonly label: string; readonly value: unknown }): ReactElement {
  const text = stringify(value) ?? "";

  const head = (length: number): ReactElement => (
    <code>
      <Foreign>{text.length > length ? `${text.slice(0, length)}…` : text}</Foreign>
    </code>
  );
  const line = (
    <span className="verdict-value">
      <span className="muted">{label}</span> {head(shortValue)}
    </span>
  );
  if (text.length <= shortValue) return line;

  return (
    <Fold className="verdict-aside" summary={line}>
      <Scrolling label={label}>
        <p className="verdict-text">{head(longestValue)}</p>
      </Scrolling>
    </Fold>
  );
}

interface FiguresProps {
  readonly label: string;
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export function Figures({ label, head, rows }: FiguresProps): ReactElement {
  return (
    <Scrolling label={label}>
      <table className="table">
        <thead>
          <tr>
            {head.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: rows may be alike, and never move.
            <tr key={index}>
              {head.map((name, at) => (
                <td key={name}>
                  <Foreign>{row[at] ?? ""}</Foreign>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scrolling>
  );
}
