import { chromium } from "playwright-core";

export const VIEWPORT = { width: 1360, height: 850 };

/** Headless, and without its own traffic to the internet. */
export function launch(executablePath) {
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
