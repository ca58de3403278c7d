// The layout components that every page is built from.

import { type ReactElement, type ReactNode, useEffect } from "react";
import type { ColourTone } from "./state-badge.tsx";

interface PageProps {
  /** The title of the browser's tab. */
  readonly name: string;
  readonly title?: ReactNode;
  readonly breadcrumb?: ReactNode;
  readonly subtitle?: ReactNode;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

export function Page({
  name,
  title = name,
  breadcrumb: above,
  subtitle: lede,
  actions,
  children,
}: PageProps): ReactElement {
  useEffect(() => {
    document.title = `${name} · proviso`;
  }, [name]);

  return (
    <div className="page">
      <div className="page-head">
        <div>
          {above && <div className="page-above">{above}</div>}
          <h1>{title}</h1>
          {lede && <p className="page-lede">{lede}</p>}
        </div>
        {actions && <div className="page-actions">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  readonly title?: ReactNode;
  readonly aside?: ReactNode;
  /** The content runs to the card's edges, as a table or a list does. */
  readonly flush?: boolean;
  readonly children: ReactNode;
}

export function Card({ title, aside, flush, children }: CardProps): ReactElement {
  return (
    <section className="card">
      {title && (
        <div className="card-head">
          <h2>{title}</h2>
          {aside}
        </div>
      )}
      {flush ? children : <div className="card-body">{children}</div>}
    </section>
  );
}

export function Notice({
  tone,
  children,
}: {
  readonly tone: ColourTone;
  readonly children: ReactNode;
}): ReactElement {
  return (
    <div className={`notice tone-${tone}`} role={tone === "bad" || tone === "warn" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Empty({
  title,
  children,
}: {
  readonly title: string;
  readonly children?: ReactNode;
}): ReactElement {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}
