import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { useLoad, useSettled } from "../../api/load";
import { draftOf, settingsOf, type Declarations } from "../../api/settings";
import { capitalised, plural } from "../../lib/format";
import { parseJson, writeJson, type JsonObject } from "../../lib/json";
import { go, href, hrefWith } from "../../lib/route";
import { announce } from "../../ui/action";
import { useTask } from "../../ui/dialog";
import { Card, SaveBar } from "../../ui/page";
import { faultyKey, Fields, KindForm, SettingsForm } from "../../ui/settings-form";
import { Failure, Notice, Skeleton } from "../../ui/states";
import { FromFileNotice } from "../../ui/toml";
import { checkNameIsFree } from "../sources/sources";
import { jobPath } from "./status";

export const SETTINGS_TABS = ["Main", "Destination", "Data", "Advanced"];

const MAIN = "name description active trigger push_interval".split(" ");
const TRIGGERED: Record<string, string[]> = {
  change: ["min_change", "on_status_change", "on_timestamp_change"],
  periodic: ["sample_interval"],
};
const DATA = "select streams format user_fields quote_integers time_zone message_source".split(" ");
const ADVANCED =
  "max_retries retry_delay store_and_forward chunk_size old_data_interval order max_backlog when_full".split(
    " ",
  );

/** A key that this page does not know is on the last tab, under "More settings". */
function tabOf(key: string): string {
  if ([...MAIN, ...Object.values(TRIGGERED).flat()].includes(key)) return "Main";
  return DATA.includes(key) ? "Data" : "Advanced";
}

/** Asks the hub about the settings as they are in the form. */
type Ask = <T>(question: "preview" | "test", signal?: AbortSignal) => Promise<T>;

interface Payload {
  records: number;
  topic: string | null;
  payload?: string;
  payload_base64?: string;
}

function readable({ payload, payload_base64 }: Payload): string {
  if (payload === undefined) return `Binary, here in base64:\n${payload_base64 ?? ""}`;
  try {
    return writeJson(parseJson(payload), 2);
  } catch {
    return payload;
  }
}

function PayloadPreview({ version, ask }: { version: string; ask: Ask }) {
  const { data, error } = useLoad(
    useSettled(version),
    (signal) => ask<Payload>("preview", signal),
    { every: 2000, keep: true },
  );
  const facts =
    data && !error && [plural(data.records, "record"), data.topic].filter(Boolean).join(" to ");
  return (
    <Card title="Payload preview" actions={<span class="quiet">{facts}</span>}>
      {error ? (
        <Notice tone="idle">No preview yet: {error.message}</Notice>
      ) : data ? (
        <pre tabIndex={0} aria-label="Payload">
          {readable(data)}
        </pre>
      ) : (
        <Skeleton />
      )}
    </Card>
  );
}

function ConnectionTest({ ask }: { ask: Ask }) {
  const [outcome, setOutcome] = useState<{ ok: boolean; message: string }>();
  const task = useTask();
  const test = async () => {
    setOutcome(undefined);
    setOutcome(await ask("test"));
  };
  return (
    <>
      <div>
        <button type="button" aria-busy={task.busy} onClick={() => task.run(test)}>
          Test the connection
        </button>
      </div>
      <Failure error={task.error} />
      {outcome && (
        <Notice tone={outcome.ok ? "good" : "bad"}>
          {outcome.ok ? "The destination answers." : capitalised(outcome.message)}
        </Notice>
      )}
    </>
  );
}

interface EditorProps {
  declarations: Declarations;
  first: JsonObject;
  tab: string;
  exists?: boolean;
  readOnly?: boolean;
  onSaved?: () => void;
}

/** Stays mounted under every tab, so that what was typed is kept. */
export function JobEditor({ declarations, first, tab, exists, readOnly, onSaved }: EditorProps) {
  const { destination: firstDestination, ...firstJob } = first;
  const [job, setJob] = useState(draftOf(firstJob));
  const [destination, setDestination] = useState(draftOf(firstDestination as JsonObject));
  const task = useTask();
  if (!SETTINGS_TABS.includes(tab)) return null;

  const kind = declarations.destinations.find(({ type }) => type === destination.type);
  const trigger = job.trigger || "change";
  const unused = Object.entries(TRIGGERED).flatMap(([other, keys]) =>
    other === trigger ? [] : keys,
  );
  const declared = declarations.job
    .filter(({ name }) => !unused.includes(name))
    // The hub takes it only from its file.
    .filter(({ name }) => readOnly || name !== "payload_log")
    .map((setting) =>
      setting.name === "format" && kind ? { ...setting, choices: kind.formats } : setting,
    );
  const pick = (keys: string[]) =>
    keys.flatMap((key) => declared.filter(({ name }) => name === key));
  const body = () => ({
    ...settingsOf(job, declared),
    destination: settingsOf(destination, kind?.settings ?? []),
  });

  const path = jobPath(job.name || "unnamed");
  const ask: Ask = async (question, signal) =>
    readOnly
      ? call(question === "test" ? "POST" : "GET", `${path}/${question}`, { signal })
      : call("POST", `${path}/draft/${question}`, { body: body(), signal });
  const save = async () => {
    const name = job.name ?? "";
    if (!name) go(hrefWith({ tab: "Main" }));
    if (!exists) await checkNameIsFree("jobs", name);
    await call("PUT", `${path}/settings`, { body: body() }).catch((error: unknown) => {
      const key = faultyKey(error);
      const isOfJob = declared.some((setting) => setting.name === key);
      if (key !== undefined) go(hrefWith({ tab: isOfJob ? tabOf(key) : "Destination" }));
      throw error;
    });
    announce(`Saved ${name}`);
    onSaved?.();
    go(href(["jobs", name], { tab: "Status" }));
  };

  const shared = { exists, readOnly, error: task.error };
  const form = { ...shared, draft: job, onChange: setJob };
  const next = exists ? undefined : SETTINGS_TABS[SETTINGS_TABS.indexOf(tab) + 1];
  return (
    <form class="stack" noValidate onSubmit={task.submit(save)}>
      {readOnly && <FromFileNotice />}
      {tab === "Main" && (
        <>
          <Card>
            <Fields settings={pick(MAIN.slice(0, 3))} {...form} />
          </Card>
          <Card title="When to send">
            <Fields settings={pick([...MAIN.slice(3), ...(TRIGGERED[trigger] ?? [])])} {...form} />
          </Card>
        </>
      )}
      {tab === "Destination" && (
        <Card>
          <KindForm
            kinds={declarations.destinations}
            {...shared}
            draft={destination}
            onChange={setDestination}
          />
          <ConnectionTest key={writeJson(destination)} ask={ask} />
        </Card>
      )}
      {tab === "Data" && (
        <div class="split even">
          <Card>
            <Fields settings={pick(DATA)} {...form} />
          </Card>
          <PayloadPreview version={writeJson([job, destination])} ask={ask} />
        </div>
      )}
      {tab === "Advanced" && (
        <Card title="Retries, and store and forward">
          <SettingsForm
            settings={declared.filter(({ name }) => tabOf(name) === "Advanced")}
            usual={ADVANCED}
            {...form}
          />
        </Card>
      )}
      {!readOnly && (
        <SaveBar task={task}>
          {next && (
            <a class="button" href={hrefWith({ tab: next })}>
              Next: {next}
            </a>
          )}
        </SaveBar>
      )}
    </form>
  );
}
