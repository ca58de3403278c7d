// Components for text that all pages use.

import { Fragment, type ReactElement, useEffect, useReducer } from "react";

// Matches invisible characters: controls other than tab and newline, format characters and unusual spaces.
const invisibleCharacter = /((?![\t\n ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}])/u;

/**
 * Renders text from a user, a file or a model. Characters that hide or reorder others show as code points.
 */
export function UntrustedText({ children }: { readonly children: string }): ReactElement {
  return (
    <span className="foreign">
      {children.split(invisibleCharacter).map((part, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a text have no id, and never move.
        <Fragment key={index}>
          {index % 2 === 0 ? part : <span className="unseen">{formatCodePoint(part)}</span>}
        </Fragment>
      ))}
    </span>
  );
}

function formatCodePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

const units = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function TimeAgo({ at }: { readonly at: string }): ReactElement {
  const [, redraw] = useReducer((count: number) => count + 1, 0);

  useEffect(() => {
    const timer = setInterval(redraw, 30_000);
    return () => clearInterval(timer);
  }, []);

  const seconds = (Date.now() - Date.parse(at)) / 1000;
  const [unit, length] = units.find(([, size]) => seconds >= size) ?? [];
  const words =
    unit && length
      ? new Intl.RelativeTimeFormat("en").format(-Math.floor(seconds / length), unit)
      : "just now";

  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {words}
    </time>
  );
}
