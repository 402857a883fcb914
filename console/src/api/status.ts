import { useRef } from "preact/hooks";
import { useGet, type Loading } from "./load";

export type State = "starting" | "ok" | "degraded" | "down" | "inactive";

export interface Condition {
  state: State;
  message: string;
}

export interface SourceStatus extends Condition {
  name: string;
  type: string;
  tags: number;
  bad_tags: number;
  scans: number;
  scan_seconds: number;
  overruns: number;
  overflows: number;
  unstored_scans: number;
}

export interface JobStatus extends Condition {
  name: string;
  description: string;
  destination: string;
  format: string;
  paused: boolean;
  caveat: string | null;
  selected: number;
  delivered: number;
  waiting: number;
  parked: number;
  lost: number;
  omitted: number;
  oldest_waiting_seconds: number | null;
  backlog_bytes: number;
  full_in_seconds: number | null;
  losses: { records: number; cause: string; start: string | null; end: string | null }[];
}

export interface TableStatus extends Condition {
  name: string;
  rows: number;
  messages: number;
  rejected: number;
  late: number;
  evicted: number;
}

export interface HubStatus {
  sources: SourceStatus[];
  jobs: JobStatus[];
  tables: TableStatus[];
  store: Condition & { free_bytes: number; damage: string[] };
}

export const POLL_MS = 1000;

export function useStatus(): Loading<HubStatus> {
  return useGet<HubStatus>("/weir/v1/status", { every: POLL_MS });
}

export function named<T extends { name: string }>(
  all: T[] | undefined,
  name: string,
): T | undefined {
  return all?.find((each) => each.name.toLowerCase() === name.toLowerCase());
}

const RATE_WINDOW_MS = 10_000;

/** How fast a counter has grown lately, per second. Its component renders at each reading. */
export function useRate(counter: number | undefined): number | undefined {
  const readings = useRef<{ at: number; counter: number }[]>([]);
  if (counter === undefined) return undefined;
  const now = performance.now();
  const previous = readings.current.at(-1);
  // A render between two polls is no new reading.
  const isRepeat = previous?.counter === counter && now - previous.at < POLL_MS;
  const at = isRepeat ? previous.at : now;
  readings.current = [
    ...readings.current.filter((old) => at - old.at < RATE_WINDOW_MS && old.counter <= counter),
    { at, counter },
  ];
  const oldest = readings.current[0];
  if (!oldest || at - oldest.at < POLL_MS) return undefined;
  return ((counter - oldest.counter) * 1000) / (at - oldest.at);
}
