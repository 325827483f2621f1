import { build } from "esbuild";

const common = { bundle: true, minify: true, target: "es2022", logLevel: "warning" };

if (process.argv.includes("--tests")) {
  await build({ ...common, entryPoints: ["test/*.test.ts"], outdir: "build", platform: "node", minify: false });
} else {
  await build({ ...common, entryPoints: ["src/extension.ts"], outdir: "dist", platform: "node", external: ["vscode"] });
  const pages = ["compiled", "lineage", "preview"].map((page) => ({ in: `webview/${page}/main.ts`, out: page }));
  await build({ ...common, entryPoints: pages, outdir: "dist" });
}
