import type { ComponentChildren } from "preact";
import type { State } from "../api/status";
import { Icon } from "./icon";

/** Each has a shape of its own as well as a colour. */
export type Tone = "good" | "warning" | "bad" | "idle" | "waiting";

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <span class={`badge ${tone}`}>
      <Icon name={tone} />
      {children}
    </span>
  );
}

const STATES: Record<State, [Tone, string]> = {
  ok: ["good", "OK"],
  starting: ["waiting", "Starting"],
  degraded: ["warning", "Degraded"],
  down: ["bad", "Down"],
  inactive: ["idle", "Inactive"],
};

export function StateBadge({ of }: { of: { state: State; paused?: boolean } }) {
  const [tone, word] = STATES[of.state];
  return <Badge tone={tone}>{of.paused ? "Paused" : word}</Badge>;
}

export function QualityBadge({ quality }: { quality: unknown }) {
  if (typeof quality !== "string") return null;
  const tone = quality === "Good" ? "good" : quality === "Bad" ? "bad" : "warning";
  return <Badge tone={tone}>{quality}</Badge>;
}

export function AlarmBadge({ status }: { status: unknown }) {
  if (typeof status !== "string") return null;
  if (status === "Hi" || status === "Lo") return <Badge tone="warning">{status}</Badge>;
  if (["HiHi", "LoLo", "Alarm"].includes(status)) return <Badge tone="bad">{status}</Badge>;
  return <span class="quiet">{status}</span>;
}
