import type { ComponentProps, ReactElement } from "react";

/** A small, quiet button for paging and for showing or hiding a part of the run page. */
export function ToolButton(props: ComponentProps<"button">): ReactElement {
  return <button type="button" className="run-tool" {...props} />;
}
