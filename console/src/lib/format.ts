import { zone } from "./preferences";

const MINUTE = 60_000;
const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.(\d+))?(?:Z|[+-]\d\d:\d\d)$/;

export function isTime(value: unknown): value is string {
  return typeof value === "string" && ISO_TIME.test(value) && !Number.isNaN(Date.parse(value));
}

/** Since 1970, with the fraction of a millisecond. */
export function millisecondsOf(iso: string): number {
  return Date.parse(iso) + Number(`0.${ISO_TIME.exec(iso)?.[1]?.slice(3) ?? ""}0`);
}

export function isoOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

function minutesAhead(milliseconds: number): number {
  return zone.value === "utc" ? 0 : -new Date(milliseconds).getTimezoneOffset();
}

/** Such as UTC or UTC+05:30. */
export function zoneName(milliseconds = Date.now()): string {
  const ahead = minutesAhead(milliseconds);
  if (ahead === 0) return "UTC";
  return `UTC${ahead < 0 ? "−" : "+"}${isoOf(Math.abs(ahead) * MINUTE).slice(11, 16)}`;
}

/** The chosen zone's date and time to the millisecond, as a datetime-local input has it. */
export function wallClock(milliseconds: number): string {
  return isoOf(milliseconds + minutesAhead(milliseconds) * MINUTE).slice(0, -1);
}

export function fromWallClock(text: string): number {
  return Date.parse(zone.value === "utc" ? `${text}Z` : text);
}

/** In the chosen zone, which it names. `exact` keeps every digit of the second. */
export function formatTime(time: string | number, exact = true): string {
  const iso = typeof time === "string" ? time : isoOf(time);
  const at = Date.parse(iso);
  const digits = exact ? ISO_TIME.exec(iso)?.[1]?.padEnd(3, "0") : undefined;
  return `${wallClock(at).slice(0, -4).replace("T", " ")}${digits ? `.${digits}` : ""} ${zoneName(at)}`;
}

export function formatSpan(seconds: number): string {
  if (seconds < 90) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return plural(Math.round(seconds / 86_400), "day");
}

const COUNT = new Intl.NumberFormat("en");
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function formatCount(count: number): string {
  return COUNT.format(count);
}

export function formatRate(perSecond: number | undefined, noun: string): string {
  const rate = perSecond === undefined ? "…" : ROUNDED.format(Number(perSecond.toFixed(1)));
  return `${rate} ${noun}${rate === "1" ? "" : "s"}/s`;
}

export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  const power = Math.floor(Math.log10(Math.max(bytes, 1)) / 3);
  return `${ROUNDED.format(bytes / 1000 ** power)} ${units[power] ?? ""}`;
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
