import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { useLoad } from "../../api/load";
import type { Source } from "../../api/sources";
import { readText } from "../../lib/files";
import { capitalised, formatCount, plural } from "../../lib/format";
import { go, hrefWith, queryOf } from "../../lib/route";
import { Action, announce, FileButton } from "../../ui/action";
import { Badge, type Tone } from "../../ui/badge";
import { Check, Picker } from "../../ui/fields";
import { Grid } from "../../ui/grid";
import { Card } from "../../ui/page";
import { Loaded, Notice } from "../../ui/states";

const ENCODINGS: [string, string][] = [
  ["utf-8", "Unicode"],
  ["windows-1252", "Western (Excel's plain CSV)"],
  ["windows-1250", "Central European"],
  ["windows-1251", "Cyrillic"],
  ["shift_jis", "Japanese"],
  ["gbk", "Chinese"],
];

interface Imported {
  source: string;
  name: string;
  row?: number;
  differences: { column: string; before: string; after: string }[];
}

interface Report {
  added: Imported[];
  changed: Imported[];
  removed: Imported[];
  unchanged: number;
  errors: { row: number; message: string }[];
}

interface Line {
  tone: Tone;
  verb: string;
  row?: number;
  name?: string;
  details: string;
}

function linesOf(report: Report, source: string): Line[] {
  const lines = (tone: Tone, verb: string, tags: Imported[]) =>
    tags.map((tag): Line => {
      const changes = tag.differences.map(({ column, before, after }) =>
        before ? `${column}: ${before} → ${after || "nothing"}` : `${column}: ${after}`,
      );
      const name = tag.source === source ? tag.name : `${tag.name} in ${tag.source}`;
      return { tone, verb, row: tag.row, name, details: changes.join(" · ") };
    });
  return [
    ...report.errors.map(({ row, message }): Line => ({
      tone: "bad",
      verb: "Error",
      row,
      details: message,
    })),
    ...lines("warning", "Remove", report.removed),
    ...lines("waiting", "Change", report.changed),
    ...lines("good", "Add", report.added),
  ];
}

function Preview({
  report,
  source,
  onApply,
}: {
  report: Report;
  source: string;
  onApply: () => unknown;
}) {
  const { added, changed, removed, unchanged, errors } = report;
  const lines = linesOf(report, source);
  const counts = `${formatCount(added.length)} to add, ${formatCount(changed.length)} to change, ${formatCount(removed.length)} to remove, ${formatCount(unchanged)} unchanged`;
  return (
    <>
      {errors.length > 0 && (
        <Notice tone="bad">
          <strong>
            The file has {plural(errors.length, "error")}, so nothing can be imported. Correct it,
            and choose it again.
          </strong>
          {errors.slice(0, 3).map(({ message }) => (
            <p key={message}>{capitalised(message)}</p>
          ))}
        </Notice>
      )}
      <div class="toolbar">
        <strong>{counts}</strong>
        <span class="end">
          {errors.length === 0 && lines.length > 0 && (
            <Action label="Apply" look="primary" run={onApply} />
          )}
        </span>
      </div>
      {lines.length > 0 && (
        <Grid<Line>
          label="Preview"
          count={lines.length}
          rowAt={(index) => lines[index]}
          columns={[
            { title: "Row", width: 70, numeric: true, cell: ({ row }) => row },
            {
              title: "Action",
              width: 120,
              cell: ({ tone, verb }) => <Badge tone={tone}>{verb}</Badge>,
            },
            { title: "Tag", width: 160, grow: 1, cell: ({ name }) => name },
            {
              title: "Details",
              width: 300,
              grow: 4,
              cell: ({ details }) => <span title={details}>{details}</span>,
            },
          ]}
        />
      )}
    </>
  );
}

export function Import({ source }: { source: Source }) {
  const [chosen, setChosen] = useState<{ file: File; at: number }>();
  const [encoding, setEncoding] = useState("utf-8");
  const [removesMissing, setRemovesMissing] = useState(false);
  const post = (body: string, apply: boolean) =>
    call<Report>(
      "POST",
      `/weir/v1/tag-list${queryOf({ source: source.name, remove_missing: removesMissing, apply })}`,
      { body },
    );
  const preview = useLoad(
    chosen ? [chosen.at, encoding, removesMissing].join() : null,
    async () => {
      const text = chosen ? await readText(chosen.file, encoding) : "";
      return { text, report: await post(text, false) };
    },
  );
  const apply = async (text: string) => {
    await post(text, true);
    announce("Imported");
    go(hrefWith({ tab: "Tags" }));
  };
  const required = source.tagSettings.filter((setting) => setting.required).map(({ name }) => name);
  return (
    <>
      <Card>
        <p>
          Save a spreadsheet as CSV, with a row for each tag and a column for each setting. It needs
          the columns <code>{required.toReversed().join(", ")}</code>. Nothing changes until you
          apply the preview.
        </p>
        <div class="toolbar">
          <FileButton
            label="Choose a file"
            onFile={(file) => setChosen({ file, at: performance.now() })}
          />
          <span>{chosen?.file.name}</span>
          <Picker label="Encoding" value={encoding} choices={ENCODINGS} onChange={setEncoding} />
          <Check
            label="Remove tags that the file lacks"
            checked={removesMissing}
            onChange={setRemovesMissing}
          />
        </div>
      </Card>
      {chosen && (
        <Loaded from={preview}>
          {({ text, report }) => (
            <Preview report={report} source={source.name} onApply={() => apply(text)} />
          )}
        </Loaded>
      )}
    </>
  );
}
