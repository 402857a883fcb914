import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { rowsPath, type LiveTable, type TableColumn } from "../../api/tables";
import { fromWallClock, isoOf, zoneName } from "../../lib/format";
import { go, hrefWith, param, route } from "../../lib/route";
import { FormDialog, Opener } from "../../ui/dialog";
import { choicesOf, Field } from "../../ui/fields";
import { Icon } from "../../ui/icon";

const COMPARISONS: [string, string][] = [
  ["eq", "is"],
  ["ne", "is not"],
  ["gt", "is above"],
  ["ge", "is at least"],
  ["lt", "is below"],
  ["le", "is at most"],
];

/** In the hub's filter language. Whatever was typed stays a value. */
function termOf({ name, type }: TableColumn, comparison: string, text: string): string {
  const column = `"${name.replaceAll('"', '""')}"`;
  if (type === "time") return `${column} ${comparison} ${isoOf(fromWallClock(text))}`;
  if (type === "number") {
    if (!/^-?\d+(\.\d+)?$/.test(text.trim()))
      throw new Error(`${name} takes a number such as 12.5`);
    return `${column} ${comparison} ${text.trim()}`;
  }
  const literal = `'${text.replaceAll("'", "''")}'`;
  if (comparison !== "contains") return `${column} ${comparison} ${literal}`;
  return `contains(tolower(${column}),${literal.toLowerCase()})`;
}

function inWords(term: string): string {
  const part = /^contains\(tolower\("(.*?)"\),(.*)\)$/.exec(term);
  if (part) return part.slice(1).join(" contains ");
  const words = new Map(COMPARISONS);
  return term.replace(/^"(.*?)" (\w+)/, (whole, name: string, op: string) =>
    words.has(op) ? `${name} ${words.get(op) ?? ""}` : whole,
  );
}

function FilterDialog({ table, onClose }: { table: LiveTable; onClose: () => void }) {
  const [column, setColumn] = useState(table.columns[0]);
  const [chosen, setChosen] = useState("");
  const [text, setText] = useState("");
  if (!column) return null;
  const comparisons: [string, string][] =
    column.type === "text" ? [["contains", "contains"], ...COMPARISONS] : COMPARISONS;
  const comparison = (comparisons.find(([op]) => op === chosen) ?? comparisons[0])?.[0] ?? "";
  const add = async () => {
    const term = termOf(column, comparison, text);
    // So that a refusal shows here, where it can be put right.
    await call("GET", rowsPath(table, { filter: term, count: 1 }));
    go(hrefWith({ filter: [...route.value.params.getAll("filter"), term] }));
  };
  return (
    <FormDialog title="Show only rows where" verb="Filter" onSubmit={add} onClose={onClose}>
      <Field
        label="Column"
        value={column.name}
        choices={choicesOf(table.columns.map(({ name }) => name))}
        onChange={(picked) => setColumn(table.columns.find(({ name }) => name === picked))}
      />
      <Field label="Comparison" value={comparison} choices={comparisons} onChange={setChosen} />
      <Field
        label="Value"
        type={column.type === "time" ? "datetime-local" : "text"}
        help={column.type === "time" && zoneName()}
        required={column.type !== "text"}
        value={text}
        onChange={setText}
      />
    </FormDialog>
  );
}

function Parameter({ name, preset }: { name: string; preset: string }) {
  const key = `param.${name}`;
  const value = route.value.params.has(key) ? param(key) : preset;
  const [typed, setTyped] = useState<string>();
  // A lone bar is no values, which filters nothing, whereas no parameter would mean the default.
  const apply = (text: string) => {
    go(hrefWith({ [key]: text || "|" }));
    setTyped(undefined);
  };
  return (
    <label class="picker">
      <span class="quiet">{name}</span>
      <input
        size={12}
        placeholder="Any"
        value={typed ?? (value === "|" ? "" : value)}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onChange={(event) => apply(event.currentTarget.value)}
      />
    </label>
  );
}

/** They are kept in the address, and hold for every view of the table. */
export function Filters({ table }: { table: LiveTable }) {
  const terms = route.value.params.getAll("filter");
  return (
    <>
      {Object.entries(table.parameters).map(([name, preset]) => (
        <Parameter key={name} name={name} preset={preset} />
      ))}
      <Opener label="Add a filter" icon="plus">
        {(close) => <FilterDialog table={table} onClose={close} />}
      </Opener>
      {terms.map((term) => (
        <a
          key={term}
          class="chip"
          aria-label={`Remove the filter ${inWords(term)}`}
          href={hrefWith({ filter: terms.filter((other) => other !== term) })}
        >
          {inWords(term)}
          <Icon name="close" />
        </a>
      ))}
    </>
  );
}
