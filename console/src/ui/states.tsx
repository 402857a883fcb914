import type { ComponentChildren } from "preact";
import { ApiError } from "../api/client";
import type { Loading } from "../api/load";
import { capitalised } from "../lib/format";
import type { Tone } from "./badge";
import { Icon, type IconName } from "./icon";

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={tone} />
      <div>{children}</div>
    </div>
  );
}

export function Failure({ error }: { error: Error | undefined }) {
  return error ? <Notice tone="bad">{capitalised(error.message)}</Notice> : null;
}

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <h3>{props.title}</h3>
      {props.children}
    </div>
  );
}

export function Skeleton() {
  return (
    <div class="skeleton" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

/** The data once it has come, and a failure above it. The frame reports a hub that is away. */
export function Loaded<T>(props: { from: Loading<T>; children: (data: T) => ComponentChildren }) {
  const { data, error } = props.from;
  const refusal = error instanceof ApiError && error.status === 0 ? undefined : error;
  return (
    <>
      <Failure error={refusal} />
      {data !== undefined ? props.children(data) : !refusal && <Skeleton />}
    </>
  );
}
