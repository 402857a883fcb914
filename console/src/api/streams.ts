import { isoOf, millisecondsOf } from "../lib/format";
import type { JsonObject } from "../lib/json";
import { queryOf } from "../lib/route";
import type { Line, Span } from "../ui/plot";
import { call, send } from "./client";
import type { Session } from "./session";

export interface Property {
  Id: string;
  IsKey: boolean;
  Order?: number;
  Uom?: string | null;
  SdsType: { SdsTypeCode: string };
}

interface Type {
  BaseType?: Type | null;
  Properties?: Property[] | null;
}

export interface Stream {
  id: string;
  description: string | null;
  typeId: string;
  keys: Property[];
  values: Property[];
  metadata: Record<string, string>;
}

export const UNIT_KEY = "weir.unit";
export const SOURCE_KEY = "weir.source";

function propertiesOf(type: Type): Property[] {
  return [...(type.BaseType ? propertiesOf(type.BaseType) : []), ...(type.Properties ?? [])];
}

export async function fetchStream(
  session: Session,
  id: string,
  signal?: AbortSignal,
): Promise<Stream> {
  const path = session.streamPath(id);
  const [resolved, metadata] = await Promise.all([
    call<{ Id: string; Description: string | null; TypeId: string; Type: Type }>(
      "GET",
      `${path}/Resolved`,
      { signal },
    ),
    call<Record<string, string>>("GET", `${path}/Metadata`, { signal }),
  ]);
  const properties = propertiesOf(resolved.Type);
  return {
    id: resolved.Id,
    description: resolved.Description,
    typeId: resolved.TypeId,
    keys: properties.filter(({ IsKey }) => IsKey).sort((a, b) => (a.Order ?? 0) - (b.Order ?? 0)),
    values: properties.filter(({ IsKey }) => !IsKey),
    metadata,
  };
}

export async function fetchLast(session: Session, ids: string[], signal: AbortSignal) {
  const options = { body: { ids }, signal };
  const last = await call<Record<string, JsonObject>>(
    "POST",
    session.scoped("/weir/v1/last"),
    options,
  );
  return new Map(Object.entries(last));
}

/** The name of its key, if that is one time. */
export function timeKeyOf({ keys: [key, ...others] }: Stream): string | undefined {
  return others.length === 0 && key?.SdsType.SdsTypeCode.startsWith("DateTime")
    ? key.Id
    : undefined;
}

export function isTag(stream: Stream): boolean {
  return stream.typeId.startsWith("weir.Tag.");
}

export function isPlottable({ SdsType }: Property): boolean {
  return /^(Nullable)?(Boolean|S?Byte|U?Int\d\d|Single|Double|Decimal)$/.test(SdsType.SdsTypeCode);
}

export function plottedOf(stream: Stream): Property[] {
  if (timeKeyOf(stream) === undefined) return [];
  return stream.values.filter(
    (each) => isPlottable(each) && (!isTag(stream) || each.Id === "Value"),
  );
}

/** Each interval's first, last, lowest and highest event, so that no spike is missed. */
export async function fetchLines(
  session: Session,
  stream: Stream,
  span: Span,
  intervals: number,
  signal: AbortSignal,
): Promise<(Line & { unit: string })[]> {
  const key = timeKeyOf(stream);
  const plotted = plottedOf(stream);
  if (key === undefined || plotted.length === 0) return [];
  const query = queryOf({
    startIndex: isoOf(span.from),
    endIndex: isoOf(span.to),
    boundaryType: "Outside",
    sampleBy: plotted.map(({ Id }) => Id),
    intervals,
  });
  const reply = await send("GET", `${session.streamPath(stream.id)}/Data/Sampled${query}`, {
    signal,
  });
  // Pixels need no more digits than a double has.
  const events = (await reply.json()) as Record<string, unknown>[];
  const times = events.map((event) => millisecondsOf(event[key] as string));
  return plotted.map(({ Id, Uom, SdsType }) => ({
    label: Id === "Value" ? stream.id : `${stream.id} ${Id}`,
    unit: Uom ?? stream.metadata[UNIT_KEY] ?? "",
    stepped: !/Single|Double|Decimal/.test(SdsType.SdsTypeCode),
    times,
    values: events.map((event) => {
      const value = Number(event[Id] ?? NaN);
      return Number.isFinite(value) && event.Quality !== "Bad" ? value : null;
    }),
  }));
}
