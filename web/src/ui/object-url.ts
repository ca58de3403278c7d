import { useEffect, useState } from "react";

/** A URL from which an `<img>` can load these bytes. It is revoked when the component unmounts. */
export function useObjectUrl(bytes: BlobPart, type: string): string | undefined {
  const [url, setUrl] = useState<string>();

  useEffect(() => {
    const created = URL.createObjectURL(new Blob([bytes], { type }));
    setUrl(created);

    return () => URL.revokeObjectURL(created);
  }, [bytes, type]);

  return url;
}
