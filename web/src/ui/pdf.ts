// Renders PDF pages with pdf.js. The library is large, so import this file lazily.

import {
  GlobalWorkerOptions,
  getDocument,
  type PDFDocumentLoadingTask,
  type PDFDocumentProxy,
} from "pdfjs-dist";
import worker from "pdfjs-dist/build/pdf.worker.min.mjs?url";

GlobalWorkerOptions.workerSrc = worker;

const maxSidePixels = 1800;

export interface DrawnPage {
  readonly blob: Blob;
  /** The page's size in points. */
  readonly size: { readonly width: number; readonly height: number };
}

/** Starts loading a PDF. The caller must destroy the returned task. */
export function openPdf(bytes: ArrayBuffer): PDFDocumentLoadingTask {
  // The worker takes ownership of its buffer, so it gets a copy.
  return getDocument({ data: bytes.slice(0), isEvalSupported: false, verbosity: 0 });
}

export async function drawPage(
  pdf: PDFDocumentProxy,
  number: number,
  canvas: HTMLCanvasElement | OffscreenCanvas,
): Promise<DrawnPage["size"]> {
  const page = await pdf.getPage(number);
  const { width, height } = page.getViewport({ scale: 1 });
  const viewport = page.getViewport({ scale: maxSidePixels / Math.max(width, height) });

  canvas.width = viewport.width;
  canvas.height = viewport.height;
  await page.render({ canvasContext: canvas.getContext("2d") as CanvasRenderingContext2D, viewport }).promise;

  return { width, height };
}

/** Opens a PDF, renders one page of it, and closes it again. */
export async function renderSinglePage(bytes: ArrayBuffer, number: number): Promise<DrawnPage> {
  const loading = openPdf(bytes);
  const canvas = new OffscreenCanvas(0, 0);
  try {
    const size = await drawPage(await loading.promise, number, canvas);
    return { blob: await canvas.convertToBlob(), size };
  } finally {
    void loading.destroy();
  }
}
