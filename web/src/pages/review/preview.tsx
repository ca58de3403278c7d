import { lazy, type ReactElement, Suspense, useState } from "react";
import { Notice } from "../../ui/layout.tsx";
import { useObjectUrl } from "../../ui/object-url.ts";
import { Loading, QueryResult } from "../../ui/query-result.tsx";
import { useFetchOnce } from "./fetch-once.ts";

const Markdown = lazy(() => import("./markdown.tsx"));
const Pdf = lazy(() => import("./pdf.tsx"));

// The previewable types. Never add SVG or HTML: a blob has this page's origin, so it could run script here.
const types = new Map([
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["gif", "image/gif"],
  ["webp", "image/webp"],
  ["pdf", "application/pdf"],
  ["md", "text/markdown"],
  ["markdown", "text/markdown"],
]);

export function findPreviewType(extension: string): string | undefined {
  return types.get(extension);
}

export function Preview({ url, type }: { readonly url: string; readonly type: string }): ReactElement {
  const query = useFetchOnce(url, (response) => response.arrayBuffer());

  function renderContent(bytes: ArrayBuffer): ReactElement {
    if (type === "text/markdown") return <Markdown bytes={bytes} />;

    return type === "application/pdf" ? <Pdf bytes={bytes} /> : <Picture bytes={bytes} type={type} />;
  }

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
    <section className="review-preview" aria-label="Preview" tabIndex={0}>
      <Suspense fallback={<Loading />}>
        <QueryResult query={query}>{renderContent}</QueryResult>
      </Suspense>
    </section>
  );
}

function Picture({ bytes, type }: { readonly bytes: ArrayBuffer; readonly type: string }): ReactElement {
  const source = useObjectUrl(bytes, type);
  const [broken, setBroken] = useState(false);

  if (broken)
    return <Notice tone="warn">This is not the kind of image that its name says. See its source.</Notice>;

  return <img src={source} alt="The file under review" onError={() => setBroken(true)} />;
}
