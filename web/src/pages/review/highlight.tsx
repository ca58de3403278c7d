import { Prism } from "prism-react-renderer";
import type { ReactElement, ReactNode } from "react";
import { Foreign } from "../../ui/text.tsx";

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

  return <code>{drawn(typeof grammar === "object" ? Prism.tokenize(text, grammar) : text)}</code>;
}

function drawn(stream: Prism.TokenStream, key = 0): ReactNode {
  if (typeof stream === "string") return <Foreign key={key}>{stream}</Foreign>;
  if (Array.isArray(stream)) return stream.map(drawn);

  return (
    <span key={key} data-token={stream.type}>
      {drawn(stream.content)}
    </span>
  );
}
