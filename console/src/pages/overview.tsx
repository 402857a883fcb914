import type { ComponentChildren } from "preact";
import { call } from "../api/client";
import { useLoad } from "../api/load";
import { useSession } from "../api/session";
import {
  POLL_MS,
  useRate,
  type Condition,
  type HubStatus,
  type JobStatus,
  type SourceStatus,
  type TableStatus,
} from "../api/status";
import { formatBytes, formatCount, formatRate, formatSpan, plural } from "../lib/format";
import { href } from "../lib/route";
import { StateBadge } from "../ui/badge";
import { Icon } from "../ui/icon";
import { Facts, Figure, Page } from "../ui/page";
import { Loaded } from "../ui/states";
import { jobTroubles, sourceTroubles, storeTroubles, tableTroubles, Troubles } from "./trouble";

const MOST_NODES = 7;
const MOST_TROUBLES = 4;

interface Totals {
  streams: number;
  events: number;
  history_bytes: number;
}

function FlowNode(props: {
  section: "sources" | "jobs" | "tables";
  status: Condition & { name: string };
  facts: string[];
  rate: string;
}) {
  const { section, status } = props;
  return (
    <li class={status.state}>
      <a
        class="node"
        href={href([section, status.name], { tab: section === "jobs" ? "Status" : null })}
      >
        <Icon name={section} />
        <strong>{status.name}</strong>
        <StateBadge of={status} />
        <small>{props.facts.join(" · ")}</small>
      </a>
      <span class="wire">{props.rate}</span>
    </li>
  );
}

function SourceNode({ source }: { source: SourceStatus }) {
  const facts = [source.type, plural(source.tags, "tag")];
  if (source.bad_tags > 0) facts.push(`${formatCount(source.bad_tags)} bad`);
  const rate = formatRate(useRate(source.scans), "scan");
  return <FlowNode section="sources" status={source} facts={facts} rate={rate} />;
}

function JobNode({ job }: { job: JobStatus }) {
  const facts = [job.destination, `${formatCount(job.waiting)} waiting`];
  if (job.backlog_bytes > 0) facts.push(formatBytes(job.backlog_bytes));
  const rate = formatRate(useRate(job.delivered), "record");
  return <FlowNode section="jobs" status={job} facts={facts} rate={rate} />;
}

function TableNode({ table }: { table: TableStatus }) {
  const rate = formatRate(useRate(table.messages), "msg");
  return (
    <FlowNode
      section="tables"
      status={table}
      facts={["table", plural(table.rows, "row")]}
      rate={rate}
    />
  );
}

/** The first few, with those in trouble ahead, and a link to the rest. */
function Nodes<T extends Condition>(props: {
  all: T[];
  section: string;
  children: (item: T) => ComponentChildren;
}) {
  const rank = ({ state }: Condition) => (state === "down" ? 0 : state === "degraded" ? 1 : 2);
  const { all, section } = props;
  const shown = all.length > MOST_NODES ? all.toSorted((a, b) => rank(a) - rank(b)) : all;
  return (
    <>
      {shown.slice(0, MOST_NODES).map(props.children)}
      {all.length > MOST_NODES && (
        <Invitation title={`${formatCount(all.length - MOST_NODES)} more`} to={href([section])} />
      )}
    </>
  );
}

function Invitation({ title, text, to }: { title: string; text?: string; to?: string }) {
  return (
    <li class="inactive">
      <a class="node invitation" href={to}>
        <strong>{title}</strong>
        <small>{text}</small>
      </a>
      <span class="wire" />
    </li>
  );
}

function Figures({ status: { jobs }, totals }: { status: HubStatus; totals: Totals }) {
  const sum = (figure: (job: JobStatus) => number) =>
    jobs.reduce((all, job) => all + figure(job), 0);
  const delivered = sum((job) => job.delivered);
  const parked = sum((job) => job.parked);
  const lost = sum((job) => job.lost);
  const oldest = Math.max(0, ...jobs.map((job) => job.oldest_waiting_seconds ?? 0));
  return (
    <div class="figures">
      <Figure
        name="Collected"
        value={formatCount(totals.events)}
        note={`since the start · ${formatRate(useRate(totals.events), "event")}`}
      />
      <Figure
        name="Delivered"
        value={formatCount(delivered)}
        note={`in all · ${formatRate(useRate(delivered), "record")}`}
      />
      <Figure
        name="Waiting"
        value={formatCount(sum((job) => job.waiting))}
        note={oldest > 2 ? `the oldest for ${formatSpan(oldest)}` : "no backlog"}
      />
      <Figure
        name="Lost"
        value={formatCount(lost)}
        alarming={lost > 0}
        note={parked > 0 ? `and ${formatCount(parked)} parked` : "and none parked"}
      />
    </div>
  );
}

function Flow({ status, totals }: { status: HubStatus; totals: Totals }) {
  const { administersHub } = useSession();
  const invite = (noun: string, page: string, text: string) =>
    administersHub ? (
      <Invitation title={`Add a ${noun}`} text={text} to={href([page])} />
    ) : (
      <Invitation title={`No ${noun} yet`} text="An administrator can add one." />
    );
  return (
    <section class="flow card">
      <h2>{status.tables.length > 0 ? "Sources and tables" : "Sources"}</h2>
      <ul class="inputs">
        <Nodes all={status.sources} section="sources">
          {(source) => <SourceNode key={source.name} source={source} />}
        </Nodes>
        <Nodes all={status.tables} section="tables">
          {(table) => <TableNode key={table.name} table={table} />}
        </Nodes>
        {status.sources.length === 0 &&
          invite(
            "source",
            "new-source",
            "Read a Modbus device or an OPC UA server, or try the simulator.",
          )}
      </ul>
      <h2>Store</h2>
      <div class="middle">
        <a class="node" href={href(["streams"])}>
          <Icon name="store" />
          <strong>Synced log</strong>
          <StateBadge of={status.store} />
          <Facts
            of={[
              ["Streams", formatCount(totals.streams)],
              ["History files", formatBytes(totals.history_bytes)],
              [
                "Backlogs",
                formatBytes(status.jobs.reduce((all, job) => all + job.backlog_bytes, 0)),
              ],
              ["Free disk", formatBytes(status.store.free_bytes)],
            ]}
          />
        </a>
      </div>
      <h2>Destinations</h2>
      <ul class="outputs">
        <Nodes all={status.jobs} section="jobs">
          {(job) => <JobNode key={job.name} job={job} />}
        </Nodes>
        {status.jobs.length === 0 &&
          invite("push job", "new-job", "Send every change to a broker, a web service or a cloud.")}
      </ul>
    </section>
  );
}

export function OverviewPage() {
  const both = useLoad(
    "overview",
    (signal) =>
      Promise.all([
        call<HubStatus>("GET", "/weir/v1/status", { signal }),
        call<Totals>("GET", "/weir/v1/totals", { signal }),
      ]),
    { every: POLL_MS },
  );
  return (
    <Page title="Overview">
      <Loaded from={both}>
        {([status, totals]) => {
          const troubles = [
            ...storeTroubles(status.store),
            ...status.jobs.flatMap(jobTroubles),
            ...status.sources.flatMap(sourceTroubles),
            ...status.tables.flatMap(tableTroubles),
          ];
          return (
            <>
              <Figures status={status} totals={totals} />
              <Troubles all={troubles.slice(0, MOST_TROUBLES)} />
              {troubles.length > MOST_TROUBLES && (
                <p class="quiet">
                  And {troubles.length - MOST_TROUBLES} more, each on its own page.
                </p>
              )}
              <Flow status={status} totals={totals} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
