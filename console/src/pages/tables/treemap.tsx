import { hierarchy, treemap, type HierarchyRectangularNode } from "d3-hierarchy";
import { useLoad } from "../../api/load";
import { fetchPage } from "../../api/paged";
import { listOf, measuresOf, paceOf, rowsPath, type LiveTable } from "../../api/tables";
import { formatCount } from "../../lib/format";
import { textOf, type JsonObject } from "../../lib/json";
import { go, hrefWith, param } from "../../lib/route";
import { choicesOf, Picker } from "../../ui/fields";
import { Empty, Loaded } from "../../ui/states";
import { Filters } from "./filters";

const MOST_TILES = 300;
// The layout's own units. It is shown stretched to the page.
const WIDTH = 1100;
const HEIGHT = 560;
const HEADING = 22;
const FIGURE = new Intl.NumberFormat("en", { maximumSignificantDigits: 5 });

interface Tile {
  label: string;
  size?: number;
  shade?: number;
  children?: Tile[];
}

interface Choice {
  /** Each is a column, or empty. */
  size: string;
  shade: string;
  group: string;
}

async function fetchTiles(table: LiveTable, { size, shade, group }: Choice, signal: AbortSignal) {
  const sizeKey = size ? `avg(${size})` : `count(${table.id_columns[0] ?? ""})`;
  const shadeKey = shade ? `avg(${shade})` : sizeKey;
  const path = rowsPath(table, {
    group: listOf([...new Set([group, ...table.id_columns])].filter(Boolean)),
    aggregate: listOf([...new Set([sizeKey, shadeKey])]),
    sort: listOf([`${sizeKey} desc`]),
    count: MOST_TILES,
  });
  const { rows, total } = await fetchPage<JsonObject>(path, signal);
  const groups = new Map<string, Tile[]>();
  for (const row of rows) {
    const figure = (key: string) => parseFloat(textOf(row[key]));
    if (!(figure(sizeKey) > 0)) continue;
    const label = table.id_columns.map((name) => textOf(row[name])).join(" ");
    const name = textOf(row[group]);
    groups.set(name, [
      ...(groups.get(name) ?? []),
      { label, size: figure(sizeKey), shade: figure(shadeKey) },
    ]);
  }
  const children = group
    ? [...groups].map(([label, tiles]) => ({ label, children: tiles }))
    : [...groups.values()].flat();
  // By name rather than size, so that tiles stay near their places as the sizes change.
  const root = hierarchy<Tile>({ label: "", children })
    .sum((tile) => tile.size ?? 0)
    .sort((a, b) => a.data.label.localeCompare(b.data.label));
  const layout = treemap<Tile>()
    .size([WIDTH, HEIGHT])
    .paddingInner((node) => (group && node.depth === 0 ? 8 : 2))
    .paddingTop((node) => (node.depth === 1 ? HEADING : 0));
  return { nodes: layout(root).descendants().slice(1), total };
}

function placeOf({ x0, x1, y0, y1 }: HierarchyRectangularNode<Tile>) {
  const share = (length: number, whole: number) => `${(100 * length) / whole}%`;
  return {
    left: share(x0, WIDTH),
    width: share(x1 - x0, WIDTH),
    top: share(y0, HEIGHT),
    height: share(y1 - y0, HEIGHT),
  };
}

function Tiles({
  nodes,
  total,
  choice,
}: {
  nodes: HierarchyRectangularNode<Tile>[];
  total: number;
  choice: Choice;
}) {
  const leaves = nodes.filter((node) => !node.children);
  const shades = leaves.map(({ data }) => data.shade ?? NaN).filter(Number.isFinite);
  const [least, most] = [Math.min(...shades), Math.max(...shades)];
  const tile = (node: HierarchyRectangularNode<Tile>) => {
    const { label, size = 0, shade = NaN } = node.data;
    const key = JSON.stringify([node.parent?.data.label, label]);
    if (node.children)
      return (
        <li key={key} class="group" style={placeOf(node)}>
          {label}
        </li>
      );
    const lines = [`${choice.size || "rows"} ${FIGURE.format(size)}`];
    if (choice.shade && choice.shade !== choice.size && Number.isFinite(shade))
      lines.push(`${choice.shade} ${FIGURE.format(shade)}`);
    return (
      <li
        key={key}
        title={[label, ...lines].join("\n")}
        style={{ ...placeOf(node), "--level": String((shade - least) / (most - least) || 0) }}
      >
        <strong>{label}</strong>
        {lines.map((line) => (
          <span key={line}>{line}</span>
        ))}
      </li>
    );
  };
  return (
    <>
      <ul class="treemap" aria-label="Treemap">
        {nodes.map(tile)}
      </ul>
      <div class="toolbar quiet">
        {total > leaves.length &&
          `The ${formatCount(leaves.length)} largest above zero, of ${formatCount(total)}.`}
        {shades.length > 0 && (
          <span class="legend end">
            {FIGURE.format(least)} <span class="ramp" /> {FIGURE.format(most)}
          </span>
        )}
      </div>
    </>
  );
}

export function Treemap({ table }: { table: LiveTable }) {
  const measures = measuresOf(table);
  const texts = table.columns.filter(({ type }) => type === "text").map(({ name }) => name);
  const choice = {
    size: measures.find((name) => name === param("size")) ?? measures[0] ?? "",
    shade: measures.find((name) => name === param("shade")) ?? "",
    group: texts.find((name) => name === param("nest")) ?? "",
  };
  const tiles = useLoad(rowsPath(table, choice), (signal) => fetchTiles(table, choice, signal), {
    every: paceOf(table),
  });
  const picker = (label: string, key: string, value: string, choices: [string, string][]) => (
    <Picker {...{ label, value, choices }} onChange={(picked) => go(hrefWith({ [key]: picked }))} />
  );
  return (
    <>
      <div class="toolbar">
        <Filters table={table} />
        {measures.length > 0 && picker("Size", "size", choice.size, choicesOf(measures))}
        {picker("Shade", "shade", choice.shade, [["", "As the size"], ...choicesOf(measures)])}
        {picker("Group by", "nest", choice.group, [["", "Nothing"], ...choicesOf(texts)])}
        {table.time_column !== null && <span class="quiet">Averages over time</span>}
      </div>
      <Loaded from={tiles}>
        {(loaded) =>
          loaded.nodes.length === 0 ? (
            <Empty icon="tables" title="No row has a size above zero" />
          ) : (
            <Tiles {...loaded} choice={choice} />
          )
        }
      </Loaded>
    </>
  );
}
