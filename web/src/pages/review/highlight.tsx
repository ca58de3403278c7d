import { Prism } from "prism-react-renderer";
import type { ReactElement, ReactNode } from "react";
import { UntrustedText } from "../../ui/text.tsx";

const aliases = new Map([
  ["mjs", "js"],
  ["cjs", "js"],
  ["mts", "ts"],
  ["rs", "rust"],
  ["h", "c"],
  ["cc", "cpp"],
  ["java", "clike"],
  ["cs", "clike"],
]);

/** One line of code with syntax colours. Prism's own components are not used, because they drop a CR. */
export function Highlighted({
  text,
  extension,
}: {
  readonly text: string;
  readonly extension: string;
}): ReactElement {
  const grammar = Prism.languages[aliases.get(extension) ?? extension];

  return <code>{renderTokens(typeof grammar === "object" ? Prism.tokenize(text, grammar) : text)}</code>;
}

function renderTokens(stream: Prism.TokenStream, key = 0): ReactNode {
  if (typeof stream === "string") return <UntrustedText key={key}>{stream}</UntrustedText>;
  if (Array.isArray(stream)) return stream.map(renderTokens);

  return (
    <span key={key} data-token={stream.type}>
      {renderTokens(stream.content)}
    </span>
  );
}
