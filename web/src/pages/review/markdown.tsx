// Previews untrusted Markdown. It loads no images, shows raw HTML as text, and links only to web and mail
// addresses.

import { memo, type ReactElement } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Notice } from "../../ui/layout.tsx";
import { UntrustedText } from "../../ui/text.tsx";

const maxPreviewBytes = 256 * 1024;

interface TreeNode {
  readonly type: string;
  readonly value?: string;
  readonly tagName?: string;
  readonly properties?: object;
  children?: TreeNode[];
}

/** Wraps all text and raw HTML in a `span`. Markdown never makes one, so it can stand for untrusted text. */
function wrapTexts(node: TreeNode): void {
  node.children = node.children?.map((child) => {
    if (child.children) wrapTexts(child);
    if (!child.value || /^\n+$/.test(child.value)) return child;

    return {
      type: "element",
      tagName: "span",
      properties: {},
      children: [{ type: "text", value: child.value }],
    };
  });
}

const components: Components = {
  span: ({ children }) => <UntrustedText>{String(children)}</UntrustedText>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  img: ({ alt, src }) => (
    <span className="muted">
      <UntrustedText>{`[image not loaded: ${alt} ${src ?? ""}]`}</UntrustedText>
    </span>
  ),
  a: ({ href = "", children }) =>
    /^(https?:\/\/|mailto:)/i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
};

function Markdown({ bytes }: { readonly bytes: ArrayBuffer }): ReactElement {
  if (bytes.byteLength > maxPreviewBytes)
    return <Notice tone="info">Over 256 KiB is not previewed. See its source.</Notice>;

  return (
    <div className="review-prose">
      <ReactMarkdown remarkPlugins={[remarkGfm]} rehypePlugins={[() => wrapTexts]} components={components}>
        {new TextDecoder().decode(bytes).replaceAll("\r\n", "\n")}
      </ReactMarkdown>
    </div>
  );
}

export default memo(Markdown);
