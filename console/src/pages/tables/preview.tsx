import { useEffect, useState } from "preact/hooks";
import { send } from "../../api/client";
import { linesOf } from "../../api/lines";
import { asError } from "../../api/load";
import { plural } from "../../lib/format";
import { isNumber, parseJson, type JsonObject } from "../../lib/json";
import { Action } from "../../ui/action";
import { choicesOf, Picker } from "../../ui/fields";
import { Card } from "../../ui/page";
import { Failure, Notice } from "../../ui/states";
import { shown, Table } from "../../ui/table";
import { TOOLS } from "./columns";

const MOST_ROWS = 50;

interface Batch {
  messages: number;
  rows: JsonObject[];
  rejected: { reason: string }[];
  error?: string;
}

/** `request` gives the settings, and perhaps a sample, as they are in the form. */
export function Preview({ request }: { request: () => object }) {
  const [refresh, setRefresh] = useState("1s");
  const [running, setRunning] = useState<object>();
  const [seen, setSeen] = useState<Batch>();
  const [error, setError] = useState<Error>();

  useEffect(() => {
    if (!running) return;
    const control = new AbortController();
    const watch = async () => {
      const reply = await send("POST", `${TOOLS}/preview`, {
        body: { ...running, refresh },
        signal: control.signal,
      });
      for await (const line of linesOf(reply)) {
        const batch = parseJson(line) as unknown as Batch;
        if (batch.error !== undefined) throw new Error(batch.error);
        setSeen((old) => ({
          messages: batch.messages,
          rows: [...batch.rows.toReversed(), ...(old?.rows ?? [])].slice(0, MOST_ROWS),
          rejected: [...(old?.rejected ?? []), ...batch.rejected].slice(-1),
        }));
      }
    };
    setSeen(undefined);
    setError(undefined);
    void watch()
      .then(() => undefined, asError)
      .then((failure) => {
        if (control.signal.aborted) return;
        setError(failure);
        setRunning(undefined);
      });
    return () => control.abort();
  }, [running, refresh]);

  const actions = (
    <>
      <Picker
        label="Refresh period"
        value={refresh}
        choices={choicesOf(["250ms", "1s", "5s", "30s"])}
        onChange={setRefresh}
      />
      <Action
        label={running ? "Stop Preview" : "Start Preview"}
        run={() => setRunning(running ? undefined : request())}
      />
    </>
  );
  const columns = Object.entries(seen?.rows[0] ?? {}).map(([name, value]) => ({
    title: name,
    numeric: isNumber(value),
    cell: (row: JsonObject) => shown(row[name]),
  }));
  return (
    <Card title="Preview" actions={actions}>
      <Failure error={error} />
      <p class="quiet">
        {seen?.messages
          ? `${plural(seen.messages, "message")}; the newest rows are first.`
          : running
            ? "Waiting for messages…"
            : "Shows the rows that these settings make. It saves nothing, and takes no message from another consumer."}
      </p>
      {seen?.rejected.map(({ reason }) => (
        <Notice key={reason} tone="warning">
          A message was rejected: {reason}
        </Notice>
      ))}
      {seen && seen.rows.length > 0 && <Table label="Preview" rows={seen.rows} columns={columns} />}
    </Card>
  );
}
