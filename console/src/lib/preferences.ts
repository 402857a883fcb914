import { remembered } from "./store";

export const theme = remembered(
  "theme",
  matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light",
);

/** "local" or "utc". */
export const zone = remembered("zone", "local");

function applyTheme(): void {
  document.documentElement.dataset.theme = theme.value;
}
theme.subscribe(applyTheme);
applyTheme();
