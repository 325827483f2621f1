import { READY, type Views } from "../src/messages";

/** Renders each state that the extension sends. The result sends an action back. */
export function connect<Name extends keyof Views>(
  render: (state: Views[Name]["state"]) => void,
): (action: Views[Name]["action"]) => void {
  const host = acquireVsCodeApi();
  window.addEventListener("message", (event: MessageEvent<Views[Name]["state"]>) => render(event.data));
  host.postMessage(READY);
  return (action) => host.postMessage(action);
}
