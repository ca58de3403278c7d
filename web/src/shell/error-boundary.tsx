import { Component, type ReactNode } from "react";
import { Notice, Page } from "../ui/layout.tsx";

/** Shows an error in place of a page that fails to load or render, so that the navigation still works. */
export class ErrorBoundary extends Component<{ readonly children: ReactNode }, { readonly failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children;

    return (
      <Page name="This page could not be shown">
        <Notice tone="bad">
          <p>The server may have stopped or been upgraded. The browser's console has the cause.</p>
          <button type="button" className="button" onClick={() => location.reload()}>
            Reload
          </button>
        </Notice>
      </Page>
    );
  }
}
