import { getDocument } from "pdfjs-dist";
// The review's viewer says where the worker is.
import "../review/pdf.tsx";

export interface DrawnPage {
  readonly blob: Blob;
  /** In points. */
  readonly size: { readonly width: number; readonly height: number };
}

const longestSide = 1600;

export async function drawPage(data: ArrayBuffer, number: number): Promise<DrawnPage> {
  const loading = getDocument({ data, isEvalSupported: false, verbosity: 0 });

  try {
    const page = await (await loading.promise).getPage(number);
    const { width, height } = page.getViewport({ scale: 1 });
    const viewport = page.getViewport({ scale: longestSide / Math.max(width, height) });
    const canvas = new OffscreenCanvas(viewport.width, viewport.height);
    const canvasContext = canvas.getContext("2d") as unknown as CanvasRenderingContext2D;

    await page.render({ canvasContext, viewport }).promise;
    return { blob: await canvas.convertToBlob(), size: { width, height } };
  } finally {
    void loading.destroy();
  }
}
