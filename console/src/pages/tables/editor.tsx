import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { draftOf, settingsOf, type Declarations, type Draft } from "../../api/settings";
import { tablePath } from "../../api/tables";
import type { JsonObject } from "../../lib/json";
import { go, href } from "../../lib/route";
import { toggled } from "../../lib/set";
import { announce } from "../../ui/action";
import { useTask } from "../../ui/dialog";
import { Check, choicesOf, Field } from "../../ui/fields";
import { Card, SaveBar } from "../../ui/page";
import {
  Fields,
  KindForm,
  SettingField,
  SettingsForm,
  type FormProps,
} from "../../ui/settings-form";
import { FromFileNotice } from "../../ui/toml";
import { checkNameIsFree } from "../sources/sources";
import { Columns, TOOLS, type Inferred } from "./columns";
import { Preview } from "./preview";

/** Stands for no subscription. */
const POST = {
  type: "post",
  help: "Programs send each message to `/weir/v1/tables/NAME/messages`.",
  settings: [],
};
/** These have their own places in the form, or, for `column_file`, only in the file. */
const PLACED = ["column_file", "name", "format", "decimal_separator", "id_column", "time_id"];
/** Those that only a table with a Time Id has, and those that only one without has. */
const TIMED = ["time_id_name", "barring", "window"];
const UNTIMED = ["last_update"];

export interface EditorProps {
  declarations: Declarations;
  first: JsonObject;
  exists?: boolean;
  readOnly?: boolean;
  onSaved?: () => void;
}

function Keys({ columns, draft, onChange, readOnly }: FormProps & { columns: Draft[] }) {
  const ids = new Set((draft.id_column ?? "").split("\n").filter(Boolean));
  const enabled = columns.filter((column) => column.enabled !== "false");
  const namesOf = (all: Draft[]) => all.flatMap(({ name }) => (name ? [name] : []));
  const times = namesOf(enabled.filter(({ type }) => type === "time"));
  const timeId = draft.time_id ?? "";
  return (
    <div class="fields">
      <fieldset class="field">
        <legend>Id</legend>
        <div class="toolbar">
          {[...new Set([...namesOf(enabled), ...ids])].map((name) => (
            <Check
              key={name}
              label={name}
              checked={ids.has(name)}
              disabled={readOnly}
              onChange={(on) =>
                onChange({ ...draft, id_column: [...toggled(ids, [name], on)].join("\n") })
              }
            />
          ))}
        </div>
        <small>A new id adds a row, and a known one updates it.</small>
      </fieldset>
      <Field
        label="Time Id"
        value={timeId}
        choices={[
          ["", "None"],
          ["automatic", "Automatic: the time of arrival"],
          ...choicesOf(
            [...new Set([...times, timeId])].filter((name) => name && name !== "automatic"),
          ),
        ]}
        help="With one, each id has a row for each time."
        disabled={readOnly}
        onChange={(time_id) => onChange({ ...draft, time_id })}
      />
    </div>
  );
}

/** Whether the key has changed, or a column has gone or has another type. */
function mayLoseRows(before: Draft, had: Draft[], after: Draft, has: Draft[]): boolean {
  const stored = (columns: Draft[]) =>
    columns
      .filter(({ enabled }) => enabled !== "false")
      .map(({ name, type }) => `${type || "text"} ${name ?? ""}`);
  const kept = stored(has);
  return (
    ["id_column", "time_id"].some((key) => (before[key] ?? "") !== (after[key] ?? "")) ||
    stored(had).some((column) => !kept.includes(column))
  );
}

export function TableEditor({ declarations, first, exists, readOnly, onSaved }: EditorProps) {
  const { column: firstColumns = [], subscription: firstSubscription, ...firstTable } = first;
  const [table, setTable] = useState(draftOf(firstTable));
  const [columns, setColumns] = useState((firstColumns as JsonObject[]).map(draftOf));
  const [subscription, setSubscription] = useState(
    draftOf((firstSubscription as JsonObject | undefined) ?? { type: POST.type }),
  );
  const [sample, setSample] = useState("");
  const [guesses, setGuesses] = useState<Draft>({});
  const task = useTask();

  const left = table.time_id
    ? [...UNTIMED, ...(table.time_id === "automatic" ? [] : ["time_id_name"])]
    : TIMED;
  const declared = declarations.table.filter(({ name }) => !left.includes(name));
  const pick = (...keys: string[]) => declared.filter(({ name }) => keys.includes(name));
  const formatName = table.format || pick("format")[0]?.default;
  const format = declarations.formats.find(({ type }) => type === formatName)?.settings ?? [];
  const kind = declarations.subscriptions.find(({ type }) => type === subscription.type);

  const settings = () => ({
    ...settingsOf(table, [...declared, ...format]),
    column: columns.map((column) => settingsOf(column, declarations.column)),
    ...(kind && { subscription: { ...settingsOf(subscription, kind.settings), type: kind.type } }),
  });
  const request = (more: object = {}) => ({
    settings: { name: "unnamed", ...settings(), ...more },
    ...(sample && { sample }),
  });
  const infer = async () => {
    // An earlier guess that the user has not changed is no choice of theirs.
    const stale = Object.keys(guesses).filter(
      (key) => key !== "format" && table[key] === guesses[key],
    );
    const open = Object.fromEntries(stale.map((key) => [key, null]));
    const inferred = await call<Inferred>("POST", `${TOOLS}/infer`, {
      body: request({ ...open, column: [], id_column: null, time_id: null }),
    });
    const found = Object.entries(draftOf(inferred.settings));
    setGuesses(Object.fromEntries(found.filter(([key]) => !table[key] || stale.includes(key))));
    setTable((old) => ({ ...old, ...draftOf(inferred.settings) }));
    setColumns(inferred.column.map(draftOf));
    return inferred;
  };
  const save = async () => {
    const name = table.name ?? "";
    if (!exists) await checkNameIsFree("tables", name);
    const losing =
      exists &&
      mayLoseRows(draftOf(firstTable), (firstColumns as JsonObject[]).map(draftOf), table, columns);
    if (
      losing &&
      !confirm(
        "Stored rows and values that do not fit the new key and columns will be dropped. Save?",
      )
    )
      return;
    await call("PUT", tablePath(name), { body: settings() });
    announce(`Saved ${name}`);
    onSaved?.();
    go(href(["tables", name]));
  };

  const shared = { exists, readOnly, error: task.error };
  const form = { ...shared, draft: table, onChange: setTable };
  const parameters = (table.parameters ?? "")
    .split("\n")
    .map((line) => line.split("=")[0]?.trim() ?? "");
  return (
    <form class="stack" onSubmit={task.submit(save)}>
      {readOnly && <FromFileNotice />}
      <Card title="Connection">
        <KindForm
          before={pick("name").map((name) => (
            <SettingField key="name" setting={name} {...form} />
          ))}
          kinds={[...declarations.subscriptions, POST]}
          {...shared}
          draft={subscription}
          onChange={setSubscription}
        />
      </Card>
      <Card title="Message type">
        <Fields settings={[...pick("format"), ...format, ...pick("decimal_separator")]} {...form} />
        {!readOnly && (
          <Field
            label="Sample"
            type="lines"
            value={sample}
            onChange={setSample}
            help="A message to try the settings on, instead of listening to the broker. It is not saved."
          />
        )}
      </Card>
      <Columns
        declared={declarations.column}
        {...{ columns, parameters, readOnly, infer }}
        onChange={setColumns}
      />
      <Card title="Rows">
        <Keys columns={columns} {...form} />
        <SettingsForm
          settings={declared.filter(({ name }) => !PLACED.includes(name))}
          usual={[...TIMED, ...UNTIMED, "realtime_limit", "parameters"]}
          {...form}
        />
      </Card>
      <Preview request={request} />
      {!readOnly && <SaveBar task={task} />}
    </form>
  );
}
