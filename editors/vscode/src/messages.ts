// What the extension and its web views say to each other. A view is sent its whole state, and answers with actions.

import type { Location } from "vscode-languageclient";
import type { Compiled, Lineage, Preview, Target } from "./protocol";

export interface Views {
  compiled: {
    state: { compiled: Compiled | null; targets: Target[]; target: string };
    action: { kind: "target"; name: string } | { kind: "copy" };
  };
  preview: {
    state:
      | { kind: "idle" }
      | { kind: "running" }
      | { kind: "failed"; message: string }
      | { kind: "done"; preview: Preview; milliseconds: number };
    action: { kind: "cancel" };
  };
  lineage: {
    state: Lineage | null;
    action: { kind: "open"; location: Location };
  };
}

/** A view says this once it listens, which it does anew each time it is reloaded. */
export const READY = "ready";
