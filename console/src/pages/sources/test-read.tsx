import { useState } from "preact/hooks";
import { call } from "../../api/client";
import type { Draft } from "../../api/settings";
import { sourcePath, type Source } from "../../api/sources";
import { queryOf } from "../../lib/route";
import { useTask } from "../../ui/dialog";
import { Field } from "../../ui/fields";
import { Card, Facts } from "../../ui/page";
import { Failure } from "../../ui/states";
import { Table } from "../../ui/table";
import { TagDialog } from "./tags";

const ORDERS = ["ABCD", "BADC", "CDAB", "DCBA"];

/** The hub's rows for one address. A title such as "float32 CDAB" is a type and an order. */
function Interpretations(props: { cells: Map<string, string>; onPick?: (tag: Draft) => void }) {
  const { cells, onPick } = props;
  const register = cells.get("register") ?? "";
  const types = [...cells.keys()]
    .filter((title) => title.endsWith(" ABCD"))
    .map((title) => title.slice(0, -5));
  const choice = (value: string | undefined, tag: Draft) =>
    value === undefined || value === "-" || !onPick ? (
      <span class={onPick && "quiet"}>{value ?? "-"}</span>
    ) : (
      <button
        class="small value"
        title="Add a tag that is read this way"
        onClick={() => onPick({ register, ...tag })}
      >
        {value}
      </button>
    );
  return (
    <>
      <Facts
        of={[
          ["In a manual", cells.get("in a manual")],
          ["Raw", cells.get("raw")],
          cells.has("bool")
            ? ["Boolean", choice(cells.get("bool"), {})]
            : ["Bits 15 to 0", cells.get("bits 15 to 0")],
        ]}
      />
      {types.length > 0 && (
        <Table<string>
          label={`Interpretations of ${register}`}
          rows={types}
          columns={[
            { title: "Type", cell: (type) => type },
            ...ORDERS.map((order) => ({
              title: order,
              numeric: true,
              cell: (type: string) =>
                choice(cells.get(`${type} ${order}`), {
                  type,
                  order,
                  ...(type === "string" && { length: "1" }),
                }),
            })),
          ]}
        />
      )}
    </>
  );
}

export function TestRead({ source }: { source: Source }) {
  const [register, setRegister] = useState("");
  const [rows, setRows] = useState<string[][]>();
  const [place, setPlace] = useState(0);
  const [picked, setPicked] = useState<Draft>();
  const task = useTask();
  const read = async () => {
    setRows(undefined);
    const reply = await call<string[][]>(
      "GET",
      `${sourcePath(source.name)}/registers${queryOf({ register })}`,
    );
    // The address that was asked for has a neighbour before it, unless it is the first.
    setPlace(reply[0]?.length === 3 && reply[0][1]?.endsWith(":0") ? 1 : 2);
    setRows(reply);
  };
  return (
    <Card>
      <form class="inline-form" onSubmit={task.submit(read)}>
        <Field
          label="Register"
          value={register}
          onChange={setRegister}
          required
          placeholder="40011"
          help="As in the device's manual, or as on the wire: holding:10, input:0, coil:4."
        />
        <button class="primary" aria-busy={task.busy}>
          Read
        </button>
      </form>
      <Failure error={task.error} />
      {rows && (
        <>
          <div class="toolbar">
            <div class="segments">
              {rows[0]?.slice(1).map((address, index) => (
                <button
                  key={address}
                  aria-pressed={place === index + 1}
                  onClick={() => setPlace(index + 1)}
                >
                  {address}
                </button>
              ))}
            </div>
            <span class="quiet">
              {source.editable ? "Pick" : "Look for"} the value that the device displays. If none
              fits, try a neighbour.
            </span>
          </div>
          <Interpretations
            cells={new Map(rows.map((row) => [row[0] ?? "", row[place] ?? "-"]))}
            onPick={source.editable ? setPicked : undefined}
          />
        </>
      )}
      {picked && (
        <TagDialog
          source={source}
          first={{ name: `${source.name}.`, unit: "", ...picked }}
          onClose={() => setPicked(undefined)}
        />
      )}
    </Card>
  );
}
