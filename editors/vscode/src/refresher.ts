import * as vscode from "vscode";

const PAUSE_MILLISECONDS = 40;

/** Runs a job after a burst of events, and cancels the run that the burst made stale. */
export class Refresher {
  private timer: NodeJS.Timeout | undefined;
  private running: vscode.CancellationTokenSource | undefined;

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly job: (token: vscode.CancellationToken) => Promise<void>,
  ) {}

  readonly schedule = (): void => {
    this.dispose();
    this.timer = setTimeout(() => {
      this.running = new vscode.CancellationTokenSource();
      const token = this.running.token;
      this.job(token).catch((error: unknown) => {
        if (!token.isCancellationRequested) this.log.warn(String(error));
      });
    }, PAUSE_MILLISECONDS);
  };

  dispose(): void {
    clearTimeout(this.timer);
    this.running?.cancel();
  }
}
