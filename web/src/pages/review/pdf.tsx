// Previews a PDF, one page at a time.

import type { PDFDocumentProxy } from "pdfjs-dist";
import { type ReactElement, useEffect, useRef, useState } from "react";
import { Notice } from "../../ui/layout.tsx";
import { drawPage, openPdf } from "../../ui/pdf.ts";

export default function Pdf({ bytes }: { readonly bytes: ArrayBuffer }): ReactElement {
  const [pdf, setPdf] = useState<PDFDocumentProxy>();
  const [number, setNumber] = useState(1);
  const [broken, setBroken] = useState(false);

  useEffect(() => {
    const loading = openPdf(bytes);
    loading.promise.then(setPdf, () => setBroken(true));

    return () => void loading.destroy();
  }, [bytes]);

  if (broken) return <Notice tone="warn">This PDF is damaged or locked, and cannot be shown.</Notice>;

  return (
    <>
      <div className="review-pager">
        <button
          type="button"
          className="button"
          disabled={number === 1}
          onClick={() => setNumber(number - 1)}
        >
          Previous
        </button>
        {pdf ? `Page ${number} of ${pdf.numPages}` : "Opening…"}
        <button
          type="button"
          className="button"
          disabled={!pdf || number === pdf.numPages}
          onClick={() => setNumber(number + 1)}
        >
          Next
        </button>
      </div>
      {pdf && <PageCanvas key={number} pdf={pdf} number={number} />}
    </>
  );
}

function PageCanvas({
  pdf,
  number,
}: {
  readonly pdf: PDFDocumentProxy;
  readonly number: number;
}): ReactElement {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [state, setState] = useState<"drawing" | "drawn" | "failed">("drawing");

  useEffect(() => {
    drawPage(pdf, number, canvas.current as HTMLCanvasElement).then(
      () => setState("drawn"),
      () => setState("failed"),
    );
  }, [pdf, number]);

  if (state === "failed") return <Notice tone="warn">This page cannot be drawn.</Notice>;

  return <canvas ref={canvas} role="img" aria-label={`Page ${number}`} aria-busy={state === "drawing"} />;
}
