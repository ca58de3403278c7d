// Shows a cited image or PDF page, with the cited region outlined.

import { useQuery } from "@tanstack/react-query";
import { type ReactElement, type ReactNode, useState } from "react";
import type { Locator } from "../../../../src/documents/locator.ts";
import { request } from "../../api/client.ts";
import { Notice } from "../../ui/layout.tsx";
import { useObjectUrl } from "../../ui/object-url.ts";
import { QueryResult } from "../../ui/query-result.tsx";

type Region = Extract<Locator, { region: unknown }>["region"];

interface Size {
  readonly width: number;
  readonly height: number;
}

interface Source {
  readonly url: string;
  readonly region: Region | undefined;
}

export function Image({
  url,
  type,
  name,
  region,
}: Source & { readonly type: string; readonly name: string }): ReactElement {
  const query = useQuery({
    queryKey: ["image", url],
    queryFn: async () => new Blob([await fetchBytes(url)], { type }),
    ...fetchOnce,
  });

  return (
    <QueryResult query={query}>{(blob) => <Picture blob={blob} name={name} region={region} />}</QueryResult>
  );
}

export function PdfPage({ url, page, region }: Source & { readonly page: number }): ReactElement {
  const query = useQuery({
    queryKey: ["page", url, page],
    queryFn: async () => (await import("../../ui/pdf.ts")).renderSinglePage(await fetchBytes(url), page),
    ...fetchOnce,
  });

  return (
    <QueryResult query={query}>
      {({ blob, size }) => <Picture blob={blob} name={`Page ${page}`} region={region} size={size} />}
    </QueryResult>
  );
}

/** The bytes that were judged never change, so they are fetched once. */
const fetchOnce = { retry: false, staleTime: Number.POSITIVE_INFINITY };

async function fetchBytes(url: string): Promise<ArrayBuffer> {
  return (await request(url)).arrayBuffer();
}

interface PictureProps {
  readonly blob: Blob;
  readonly name: string;
  readonly region: Region | undefined;
  /** The picture's size in the region's units, if those are not pixels. */
  readonly size?: Size;
}

function Picture({ blob, name, region, size }: PictureProps): ReactNode {
  const address = useObjectUrl(blob, blob.type);
  const [pixels, setPixels] = useState<Size | "broken">();

  if (pixels === "broken") return <Notice tone="warn">This image is damaged, and cannot be shown.</Notice>;

  return (
    <div>
      <div className="verdict-picture">
        <img
          src={address}
          alt={name}
          onLoad={({ currentTarget: image }) =>
            setPixels({ width: image.naturalWidth, height: image.naturalHeight })
          }
          onError={() => setPixels("broken")}
        />
        {region && pixels && (
          <div className="verdict-region" style={computeRegionStyle(region, size ?? pixels)} />
        )}
      </div>
      {region && (
        <p className="verdict-caption">
          The region is {region.width} by {region.height}, at {region.x}, {region.y}.
        </p>
      )}
    </div>
  );
}

/** A region has no unit. One that fits in a unit square is read as fractions of the picture. */
function computeRegionStyle({ x, y, width, height }: Region, size: Size): Record<string, string> {
  const whole = Math.max(x, y, width, height) <= 1 ? { width: 1, height: 1 } : size;
  const share = (part: number, of: number): string => `${(100 * part) / of}%`;

  return {
    left: share(x, whole.width),
    top: share(y, whole.height),
    width: share(width, whole.width),
    height: share(height, whole.height),
  };
}
