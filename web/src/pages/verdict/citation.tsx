import type { Locator } from "../../../../src/documents/locator.ts";
// Shows a citation, and on request the lines, cells, page or image that it points to.

import type { ReactElement } from "react";
import type { Citation, Grid, Line, Marked, Place } from "../../../../src/project/queries/verdict/judged.ts";
import { useApi } from "../../api/client.ts";
import { Notice } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { Foreign } from "../../ui/text.tsx";
import { Fold, Scrolling } from "./parts.tsx";
import { Image, PdfPage } from "./picture.tsx";

interface CitedProps {
  readonly citation: Citation;
  readonly source: string;
  readonly placeUrl: string;
  readonly fileUrl: string;
}

export function Cited(props: CitedProps): ReactElement {
  const { locator, quote } = props.citation;

  const summary = (
    <>
      <strong>
        <Foreign>{props.source + whereabouts(locator)}</Foreign>
      </strong>{" "}
      {quote && (
        <q>
          <Foreign>{quote.length > 300 ? `${quote.slice(0, 300)}…` : quote}</Foreign>
        </q>
      )}
    </>
  );

  return (
    <Fold className="verdict-citation" summary={summary}>
      <Opened {...props} />
    </Fold>
  );
}

function whereabouts(locator: Locator): string {
  if ("page" in locator) return `, page ${locator.page}`;
  if ("slide" in locator) return `, slide ${locator.slide}`;
  if ("region" in locator) return `, a region of page ${locator.region.page}`;
  if (!("lines" in locator)) return "";

  const { start, end } = locator.lines;
  return start === end ? `, line ${start}` : `, lines ${start}–${end}`;
}

function Opened(props: CitedProps): ReactElement {
  return (
    <div className="verdict-place">
      <Loaded query={useApi<Place>(props.placeUrl)}>{(place) => <Shown {...props} place={place} />}</Loaded>
    </div>
  );
}

function Shown({ place, citation, source, fileUrl }: CitedProps & { readonly place: Place }): ReactElement {
  const { locator } = citation;
  const region = "region" in locator ? locator.region : undefined;

  switch (place.kind) {
    case "unavailable":
      return (
        <Notice tone="warn">
          <Foreign>{`This place cannot be shown: ${place.reason}.`}</Foreign>
        </Notice>
      );
    case "image":
      return <Image url={fileUrl} type={place.type} name={source} region={region} />;
    case "lines":
      return <Lines name={place.name} lines={place.lines} />;
    case "cell":
      return <Cells name={place.name} grid={place.grid} />;
    default:
      return (
        <div className={`verdict-${place.kind}-place`}>
          <div>
            <Caption>{place.name}</Caption>
            <Scrolling label={`The text of ${place.name}`}>
              <p className="verdict-text">
                <Marking text={place.text} />
              </p>
            </Scrolling>
          </div>
          {place.kind === "page" && (
            <PdfPage
              url={fileUrl}
              page={"page" in locator ? locator.page : (region?.page ?? 1)}
              region={region}
            />
          )}
        </div>
      );
  }
}

function Caption({ children }: { readonly children: string }): ReactElement {
  return (
    <p className="verdict-caption">
      <Foreign>{children}</Foreign>
    </p>
  );
}

function Marking({ text }: { readonly text: Marked }): ReactElement {
  return (
    <>
      <Foreign>{text.before}</Foreign>
      {text.marked && (
        <mark ref={reveal}>
          <Foreign>{text.marked}</Foreign>
        </mark>
      )}
      <Foreign>{text.after}</Foreign>
    </>
  );
}

/** Scrolls the box to its first mark, without scrolling the page. */
function reveal(mark: HTMLElement | null): void {
  const box = mark?.closest(".verdict-scrolling");
  if (!mark || box?.querySelector("mark") !== mark) return;

  const [outer, inner] = [box.getBoundingClientRect(), mark.getBoundingClientRect()];
  box.scrollBy(inner.right - outer.right + 24, inner.top - outer.top - outer.height / 3);
}

function Lines({ name, lines }: { readonly name: string; readonly lines: readonly Line[] }): ReactElement {
  return (
    <Scrolling label={name}>
      {lines.map(({ number, cited, text }) => (
        <div key={number} className={cited ? "verdict-line cited" : "verdict-line"}>
          <span className="muted">{number}</span>
          <code>
            <Marking text={text} />
          </code>
        </div>
      ))}
    </Scrolling>
  );
}

function Cells({ name, grid }: { readonly name: string; readonly grid: Grid }): ReactElement {
  const { columns, rows, cited } = grid;

  return (
    <div>
      <p className="verdict-caption">
        <Foreign>{name}</Foreign>{" "}
        <code>
          <Marking text={cited.content} />
        </code>
      </p>
      <Scrolling label={`The cells around ${name}`}>
        <table className="verdict-grid">
          <thead>
            <tr>
              <td />
              {columns.map((column) => (
                <th key={column} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ number, cells }) => (
              <tr key={number}>
                <th scope="row">{number}</th>
                {columns.map((column, at) => (
                  <td key={column}>
                    {number === cited.row && column === cited.column ? (
                      <mark ref={reveal}>
                        <Foreign>{cells[at] ?? ""}</Foreign>
                      </mark>
                    ) : (
                      <Foreign>{cells[at] ?? ""}</Foreign>
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scrolling>
    </div>
  );
}
