import { useState } from "preact/hooks";
import { call, url } from "../../api/client";
import { useGet, useLoad } from "../../api/load";
import { useSession } from "../../api/session";
import { useRate, type JobStatus } from "../../api/status";
import { fetchLast } from "../../api/streams";
import {
  capitalised,
  formatBytes,
  formatCount,
  formatRate,
  formatSpan,
  formatTime,
  isoOf,
  plural,
} from "../../lib/format";
import { writeJson, type Json, type JsonObject } from "../../lib/json";
import { hrefWith, param, replace } from "../../lib/route";
import { Action, announce, Confirmed } from "../../ui/action";
import { Opener } from "../../ui/dialog";
import { Field } from "../../ui/fields";
import { Card, Facts, Figure } from "../../ui/page";
import type { Span } from "../../ui/plot";
import { Loaded, Notice } from "../../ui/states";
import { shown, Table } from "../../ui/table";
import { SpanDialog } from "../streams/trend";
import { Why } from "./why";

const HOUR = 3_600_000;

export function jobPath(name: string): string {
  return url`/weir/v1/jobs/${name}`;
}

async function queue(path: string, body?: object): Promise<void> {
  const { records } = await call<{ records: number }>("POST", path, { body });
  announce(`Queued ${plural(records, "record")}`);
}

function Ledger({ job }: { job: JobStatus }) {
  const oldest = job.oldest_waiting_seconds ?? 0;
  return (
    <div class="figures">
      <Figure
        name="Selected"
        value={formatCount(job.selected)}
        note={
          job.omitted > 0
            ? `${formatCount(job.omitted)} more do not fit the format`
            : "the sum of the others"
        }
      />
      <Figure
        name="Delivered"
        value={formatCount(job.delivered)}
        note={formatRate(useRate(job.delivered), "record")}
      />
      <Figure
        name="Waiting"
        value={formatCount(job.waiting)}
        note={
          oldest > 2
            ? `for ${formatSpan(oldest)} · ${formatBytes(job.backlog_bytes)}`
            : "no backlog"
        }
      />
      <Figure name="Parked" value={formatCount(job.parked)} note="refused, and kept" />
      <Figure
        name="Lost"
        value={formatCount(job.lost)}
        note="never to be sent"
        alarming={job.lost > 0}
      />
    </div>
  );
}

/** From the job's status tags. */
function LastPush({ job, settings }: { job: JobStatus; settings: JsonObject }) {
  const session = useSession();
  const ids = ["message", "last_success"].map((part) => {
    const renamed = settings[`${part}_tag`];
    return typeof renamed === "string"
      ? renamed
      : `weir.job.${job.name.replaceAll("/", ".")}.${part}`;
  });
  const last = useLoad(ids.join(), (signal) => fetchLast(session, ids, signal), {
    every: 1000,
  }).data;
  const [message, success] = ids.map((id) => shown(last?.get(id)?.Value));
  return (
    <Facts
      of={[
        ["Last message", message || job.message || "None yet"],
        ["Last success", success || "None recorded"],
        ["Destination", `${job.destination}, as ${job.format}`],
      ]}
    />
  );
}

function Parked({ job }: { job: JobStatus }) {
  const path = `${jobPath(job.name)}/parked`;
  const records = useGet<{ reason: string; record: Json }[]>(path, { every: 3000 });
  const actions = (
    <>
      <Action label="Send again" run={() => queue(`${path}/resend`)} />
      <Confirmed
        label="Discard"
        question="Discard the parked records?"
        run={() => call("DELETE", path)}
      >
        They will never be sent, and count as lost.
      </Confirmed>
    </>
  );
  return (
    <Card title="Parked records" actions={actions}>
      <Loaded from={records}>
        {(rows) => (
          <>
            <Table
              label="Parked records"
              rows={rows}
              columns={[
                { title: "Reason", cell: ({ reason }) => <span class="prose">{reason}</span> },
                {
                  title: "Record",
                  cell: ({ record }) => <code class="prose">{writeJson(record)}</code>,
                },
              ]}
            />
            {job.parked > rows.length && (
              <small>
                The first {rows.length} of {formatCount(job.parked)}.
              </small>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Losses({ losses }: { losses: JobStatus["losses"] }) {
  return (
    <Card title="Losses">
      <Table
        label="Losses"
        rows={losses}
        columns={[
          { title: "Records", numeric: true, cell: ({ records }) => formatCount(records) },
          { title: "Cause", cell: ({ cause }) => <span class="prose">{capitalised(cause)}</span> },
          { title: "First", cell: ({ start }) => start && formatTime(start) },
          { title: "Last", cell: ({ end }) => end && formatTime(end) },
        ]}
      />
    </Card>
  );
}

function Enquiry() {
  const [tag, setTag] = useState(param("why"));
  const ask = (event: Event) => {
    event.preventDefault();
    replace(hrefWith({ why: tag.trim() }));
  };
  return (
    <Card title="Why is this tag not arriving?">
      <form class="inline-form" onSubmit={ask}>
        <Field label="Tag" value={tag} onChange={setTag} required />
        <button>Follow it</button>
      </form>
      {param("why") && <Why tag={param("why")} />}
    </Card>
  );
}

export function JobStatusTab({ job, settings }: { job: JobStatus; settings: JsonObject }) {
  const { administersTenant } = useSession();
  const path = jobPath(job.name);
  const resend = ({ from, to }: Span) =>
    queue(`${path}/resend`, { start: isoOf(from), end: isoOf(to) });
  const actions = administersTenant && (
    <>
      <Action
        label={job.paused ? "Resume" : "Pause"}
        run={() => call("POST", `${path}/${job.paused ? "resume" : "pause"}`)}
      />
      <Opener label="Resend history">
        {(close) => (
          <SpanDialog
            title="Resend history"
            verb="Resend"
            span={{ from: Date.now() - HOUR, to: Date.now() }}
            onSubmit={resend}
            onClose={close}
          />
        )}
      </Opener>
    </>
  );
  return (
    <>
      <Ledger job={job} />
      {job.caveat !== null && <Notice tone="warning">{capitalised(job.caveat)}</Notice>}
      <Card title="Delivery" actions={actions}>
        <LastPush job={job} settings={settings} />
      </Card>
      {administersTenant && job.parked > 0 && <Parked job={job} />}
      {job.losses.length > 0 && <Losses losses={job.losses} />}
      {administersTenant && <Enquiry />}
    </>
  );
}
