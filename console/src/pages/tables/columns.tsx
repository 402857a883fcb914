import { useState } from "preact/hooks";
import { call, send } from "../../api/client";
import { draftOf, settingsOf, type Draft, type Setting } from "../../api/settings";
import { download, readText } from "../../lib/files";
import { capitalised, plural } from "../../lib/format";
import type { JsonObject } from "../../lib/json";
import { Action, FileButton } from "../../ui/action";
import { useTask } from "../../ui/dialog";
import { Check, Choices, choicesOf } from "../../ui/fields";
import { Icon } from "../../ui/icon";
import { Card } from "../../ui/page";
import { labelOf } from "../../ui/settings-form";
import { Failure, Notice } from "../../ui/states";
import { Table } from "../../ui/table";

export const TOOLS = "/weir/v1/table-tools";

export interface Inferred {
  messages: number;
  settings: JsonObject;
  column: JsonObject[];
  doubts: string[];
}

interface ColumnsProps {
  declared: Setting[];
  columns: Draft[];
  parameters: string[];
  readOnly?: boolean;
  onChange: (columns: Draft[]) => void;
  infer: () => Promise<Inferred>;
}

function Cell(props: {
  setting: Setting;
  column: Draft;
  label: string;
  parameters: string[];
  disabled?: boolean;
  set: (text: string) => void;
}) {
  const { setting, column, label, disabled, set } = props;
  const value = column[setting.name] ?? "";
  if (setting.name.startsWith("time_") && column.type !== "time" && !value) return null;
  if (setting.kind === "boolean")
    return (
      <Check
        bare
        {...{ label, disabled }}
        checked={(value || setting.default) === "true"}
        onChange={(on) => set(String(on))}
      />
    );
  const choices =
    setting.name === "filter" ? [...new Set(["", value, ...props.parameters])] : setting.choices;
  const shared = {
    "aria-label": label,
    disabled,
    onInput: (event: { currentTarget: { value: string } }) => set(event.currentTarget.value),
  };
  return choices.length > 0 ? (
    <select {...shared} value={value || (setting.default ?? "")}>
      <Choices of={choicesOf(choices)} />
    </select>
  ) : (
    <input {...shared} value={value} placeholder={setting.default ?? ""} spellcheck={false} />
  );
}

export function Columns({
  declared,
  columns,
  parameters,
  readOnly,
  onChange,
  infer,
}: ColumnsProps) {
  const [inferred, setInferred] = useState<Inferred>();
  const task = useTask();
  const generate = async () => {
    setInferred(undefined);
    setInferred(await infer());
  };
  const save = async () => {
    const body = { column: columns.map((column) => settingsOf(column, declared)) };
    download("columns.xml", await (await send("POST", `${TOOLS}/save-columns`, { body })).blob());
  };
  const load = async (file: File) => {
    const body = await readText(file);
    onChange(
      (await call<{ column: JsonObject[] }>("POST", `${TOOLS}/load-columns`, { body })).column.map(
        draftOf,
      ),
    );
  };
  const actions = (
    <>
      {!readOnly && (
        <>
          <button type="button" aria-busy={task.busy} onClick={() => task.run(generate)}>
            Generate Columns
          </button>
          <Action label="Add a column" icon="plus" run={() => onChange([...columns, {}])} />
          <FileButton label="Load columns" onFile={load} />
        </>
      )}
      {columns.length > 0 && <Action label="Save columns" icon="download" run={save} />}
    </>
  );
  const cells = declared.map((setting) => ({
    title: labelOf(setting.name),
    cell: ([index, column]: [number, Draft]) => (
      <Cell
        {...{ setting, column, parameters }}
        label={`${labelOf(setting.name)} of column ${index + 1}`}
        disabled={readOnly}
        set={(text) => onChange(columns.with(index, { ...column, [setting.name]: text }))}
      />
    ),
  }));
  const remover = ([index]: [number, Draft]) =>
    !readOnly && (
      <button
        type="button"
        class="plain"
        aria-label={`Remove column ${index + 1}`}
        onClick={() => onChange(columns.toSpliced(index, 1))}
      >
        <Icon name="close" />
      </button>
    );
  return (
    <Card title="Columns" actions={actions}>
      {task.busy && <Notice tone="waiting">Listening for messages…</Notice>}
      <Failure error={task.error} />
      {inferred && (
        <Notice tone="good">
          Found {plural(inferred.column.length, "column")} in {plural(inferred.messages, "message")}
          .
        </Notice>
      )}
      {inferred?.doubts.map((doubt) => (
        <Notice key={doubt} tone="warning">
          {capitalised(doubt)}
        </Notice>
      ))}
      {columns.length === 0 ? (
        <p class="quiet">
          Generate Columns works them out from the next messages, or from the sample.
        </p>
      ) : (
        <div class="column-editor">
          <Table
            label="Columns"
            rows={[...columns.entries()]}
            columns={[...cells, { title: "", cell: remover }]}
          />
        </div>
      )}
    </Card>
  );
}
