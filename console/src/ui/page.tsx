import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { useSession } from "../api/session";
import { href, hrefWith, param } from "../lib/route";
import type { Task } from "./dialog";
import { Icon } from "./icon";
import { Failure } from "./states";

interface PageProps {
  title: string;
  /** The title and path of the list that this belongs to. */
  parent?: [string, string];
  badge?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, parent, badge, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Weir`;
  }, [title]);
  return (
    <>
      <header class="page-header">
        {parent && (
          <a class="crumb" href={href([parent[1]])}>
            {parent[0]}
          </a>
        )}
        <h1>{title}</h1>
        {badge}
        <div class="toolbar end">{actions}</div>
      </header>
      {children}
    </>
  );
}

/** To a page that only the hub's administrators have. */
export function AddLink({ label, page }: { label: string; page: string }) {
  return (
    useSession().administersHub && (
      <a class="button primary" href={href([page])}>
        <Icon name="plus" />
        {label}
      </a>
    )
  );
}

/** Ends a form, and stays in view. */
export function SaveBar({ task, children }: { task: Task; children?: ComponentChildren }) {
  return (
    <footer class="save-bar">
      <Failure error={task.error} />
      <div class="toolbar">
        <button class="primary" aria-busy={task.busy}>
          Save
        </button>
        {children}
      </div>
    </footer>
  );
}

export function Card(props: {
  title?: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="card">
      {props.title && (
        <header>
          <h2>{props.title}</h2>
          <div class="toolbar end">{props.actions}</div>
        </header>
      )}
      {props.children}
    </section>
  );
}

/** The tab in the address, or else the first. */
export function currentTab(tabs: string[]): string {
  return tabs.find((tab) => tab === param("tab")) ?? tabs[0] ?? "";
}

export function Tabs({ tabs }: { tabs: string[] }) {
  return (
    <nav class="tabs" aria-label="Sections">
      {tabs.map((tab) => (
        <a key={tab} href={hrefWith({ tab })} aria-current={tab === currentTab(tabs) && "page"}>
          {tab}
        </a>
      ))}
    </nav>
  );
}

export function Facts({ of }: { of: [string, ComponentChildren][] }) {
  return (
    <dl class="facts">
      {of.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Figure(props: { name: string; value: string; note?: string; alarming?: boolean }) {
  return (
    <div class={`figure${props.alarming ? " alarming" : ""}`} role="group" aria-label={props.name}>
      <span>{props.name}</span>
      <strong>{props.value}</strong>
      <small>{props.note}</small>
    </div>
  );
}
