import { defineConfig } from "vite";

export default defineConfig({
  root: import.meta.dirname,
  // Relative URLs, because a proxy may serve the page under a path.
  base: "./",
  logLevel: "error",
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The content security policy allows nothing inline.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "licenses.md" },
  },
});
