import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactElement, type ReactNode, useEffect, useRef } from "react";

interface Props<Row> {
  readonly label: string;
  readonly rows: readonly Row[];
  /** The height in pixels of a row that does not wrap. */
  readonly height: number;
  /** The index of a row to keep in view. */
  readonly reveal?: number;
  children(row: Row): ReactNode;
}

/** A scrolling list that draws only the rows near the view. */
export function VirtualRows<Row>({ label, rows, height, reveal, children }: Props<Row>): ReactElement {
  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => height,
    overscan: 20,
  });

  useEffect(() => {
    if (reveal !== undefined) virtualizer.scrollToIndex(reveal);
  }, [virtualizer, reveal]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
    <section ref={scroller} className="review-rows" aria-label={label} tabIndex={0}>
      <div style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => (
          <div key={index} ref={virtualizer.measureElement} data-index={index} style={{ top: start }}>
            {children(rows[index] as Row)}
          </div>
        ))}
      </div>
    </section>
  );
}
