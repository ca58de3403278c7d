import "./ui/theme.css";
import "./ui/kit.css";
import "./shell/shell.css";
import { createRoot } from "react-dom/client";
import { followLink } from "./api/sign-in.ts";
import { App } from "./shell/app.tsx";

// A link pasted into a tab that shows the page changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());

const refusal = await followLink().catch((error: Error) => error.message);

createRoot(document.getElementById("app") as HTMLElement).render(<App refusal={refusal} />);
