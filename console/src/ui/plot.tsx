import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { formatTime } from "../lib/format";
import { theme, zone } from "../lib/preferences";

export interface Line {
  label: string;
  /** In milliseconds, rising. */
  times: number[];
  /** Null is a gap. */
  values: (number | null)[];
  stepped?: boolean;
}

export interface Span {
  from: number;
  to: number;
}

interface PlotProps {
  lines: Line[];
  span: Span;
  height: number;
  /** Lets several plots go on through the palette. */
  firstColour?: number;
  onZoom?: (span: Span) => void;
}

const DENSE_POINTS = 700;
const COLOURS = 6;
// Past the palette, lines differ by their dashes.
const DASHES = [[], [8, 4], [2, 4]];
const SECOND = 1000;
const DAY = 86_400 * SECOND;

// For ticks at least this far apart: their label, and then what is added when the year or the day
// changes. The last member says that it is added.
const TICK_LABELS = [
  [365 * DAY, "{YYYY}", null, null, null, null, null, null, 1],
  [28 * DAY, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [DAY, "{D} {MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  ...[
    [60 * SECOND, "{HH}:{mm}"],
    [SECOND, "{HH}:{mm}:{ss}"],
    [1, "{HH}:{mm}:{ss}.{fff}"],
  ].map((tick) => [...tick, "\n{D} {MMM} {YYYY}", null, "\n{D} {MMM}", null, null, null, 1]),
];

export function cssValue(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

function optionsOf(current: () => PlotProps, width: number): uPlot.Options {
  const { lines, height, firstColour = 0, onZoom } = current();
  const rule = { stroke: cssValue("--line"), width: 1 };
  const axis = {
    stroke: cssValue("--quiet"),
    font: `12px ${cssValue("--font")}`,
    grid: rule,
    ticks: rule,
  };
  const zoomIn = (plot: uPlot) => {
    const { left, width: selected } = plot.select;
    if (selected < 3) return;
    current().onZoom?.({ from: plot.posToVal(left, "x"), to: plot.posToVal(left + selected, "x") });
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  };
  return {
    width,
    height,
    ms: 1,
    tzDate: (at) => (zone.value === "utc" ? uPlot.tzDate(new Date(at), "Etc/UTC") : new Date(at)),
    cursor: { y: false, drag: { x: onZoom !== undefined, setScale: false } },
    hooks: { setSelect: [zoomIn] },
    scales: { x: { range: () => [current().span.from, current().span.to] } },
    axes: [
      { ...axis, space: 110, values: TICK_LABELS },
      { ...axis, size: 68 },
    ],
    series: [
      { label: "Time", value: (_, at: number | null) => (at === null ? "–" : formatTime(at)) },
      ...lines.map(({ label, stepped }, index): uPlot.Series => {
        const place = firstColour + index;
        return {
          label,
          stroke: cssValue(`--series-${place % COLOURS}`),
          dash: DASHES[Math.floor(place / COLOURS) % DASHES.length],
          value: (_, value: number | null | undefined) => value ?? "–",
          ...(stepped && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
        };
      }),
    ],
  };
}

export function Plot(props: PlotProps) {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const latest = useRef(props);
  latest.current = props;
  const { lines, span, height } = props;
  const look = JSON.stringify([lines.map(({ label }) => label), height, theme.value, zone.value]);

  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return;
    const made = new uPlot(
      optionsOf(() => latest.current, element.clientWidth),
      undefined,
      element,
    );
    plot.current = made;
    const resizing = new ResizeObserver(() =>
      made.setSize({ width: element.clientWidth, height: made.height }),
    );
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      made.destroy();
    };
  }, [look]);

  useLayoutEffect(() => {
    // A dense line is drawn many times faster at one pixel, and reads better too.
    plot.current?.series.slice(1).forEach((series, index) => {
      series.width = (lines[index]?.times.length ?? 0) > DENSE_POINTS ? 1 / devicePixelRatio : 1.5;
    });
    plot.current?.setData(uPlot.join(lines.map(({ times, values }) => [times, values])));
  }, [look, lines, span.from, span.to]);

  const points = lines.reduce((sum, { times }) => sum + times.length, 0);
  const label = `Chart of ${lines.map((line) => line.label).join(", ")}, ${points} points`;
  return <div ref={holder} class="plot" role="figure" aria-label={label} />;
}
