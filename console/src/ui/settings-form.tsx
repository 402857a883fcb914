import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { ApiError } from "../api/client";
import type { Draft, Kind, Setting } from "../api/settings";
import { capitalised } from "../lib/format";
import { Check, choicesOf, Field } from "./fields";

/** Beside the required keys, these are shown at once. Any other is under "More settings". */
const USUAL = [
  ..."poll unit security username password type order description signal min max initial".split(
    " ",
  ),
  ..."topic topics broker exchange routing_key query persistent".split(" "),
];

const SPELLINGS: Record<string, string> = {
  url: "URL",
  qos: "QoS",
  ca: "CA",
  ok: "OK",
  tls: "TLS",
  hihi: "HiHi",
  lolo: "LoLo",
  realtime: "real-time",
};

const EXAMPLES: Partial<Record<Setting["kind"], string>> = {
  texts: "One on each line",
  numbers: "One on each line",
  map: "name = value, one on each line",
};

export function labelOf(key: string): string {
  const words = key.split("_").map((word) => SPELLINGS[word] ?? word);
  return capitalised(words.join(" "));
}

/** The declarations' Markdown, which is `code` and links into the manual. */
export function Help({ text }: { text: string }) {
  const parts = text.replace(/\[([^[\]]+)\]\([^)]+\)/g, "$1").split("`");
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export interface FormProps {
  draft: Draft;
  onChange: (draft: Draft) => void;
  /** The hub's refusal, whose key is marked. */
  error?: Error;
  readOnly?: boolean;
  /** The object has been saved, so it has its name and perhaps secrets. */
  exists?: boolean;
}

export function faultyKey(error: unknown): string | undefined {
  return error instanceof ApiError ? error.key : undefined;
}

export function SettingField({ setting, ...form }: FormProps & { setting: Setting }) {
  const { name, kind } = setting;
  const value = form.draft[name];
  const set = (text: string | null) => form.onChange({ ...form.draft, [name]: text });
  const label = labelOf(name);
  // Only the file reads the environment.
  const help = <Help text={setting.help.replace(/Best given as `\$\{NAME\}`\./, "")} />;
  const disabled = form.readOnly === true || (form.exists && name === "name");

  if (kind === "boolean" && setting.default !== null) {
    const checked = (value || setting.default) === "true";
    const toggle = (on: boolean) => set(String(on) === setting.default ? "" : String(on));
    return (
      <div class="field">
        <Check {...{ label, checked, disabled }} onChange={toggle} />
        <small>{help}</small>
      </div>
    );
  }
  const options = kind === "boolean" ? ["true", "false"] : setting.choices;
  const unset: [string, string] = ["", setting.required ? "" : "Default"];
  const mayBeStored = setting.secret && form.exists;
  const field = (
    <Field
      {...{ label, help, disabled }}
      value={value || (options.length > 0 ? (setting.default ?? "") : "")}
      onChange={set}
      required={setting.required && !mayBeStored}
      invalid={faultyKey(form.error) === name}
      type={EXAMPLES[kind] ? "lines" : setting.secret ? "password" : "text"}
      placeholder={mayBeStored ? "Unchanged" : (setting.default ?? EXAMPLES[kind])}
      choices={
        options.length > 0
          ? [...(setting.default === null ? [unset] : []), ...choicesOf(options)]
          : undefined
      }
    />
  );
  if (!mayBeStored || setting.required || disabled) return field;
  return (
    <div>
      {field}
      <Check label="Clear it" checked={value === null} onChange={(on) => set(on ? null : "")} />
    </div>
  );
}

export function Fields({ settings, ...form }: FormProps & { settings: Setting[] }) {
  return (
    <div class="fields">
      {settings.map((setting) => (
        <SettingField key={setting.name} setting={setting} {...form} />
      ))}
    </div>
  );
}

/** A form for any declared settings, with the unusual ones folded away. */
export function SettingsForm(props: FormProps & { settings: Setting[]; usual?: string[] }) {
  const { settings, usual = USUAL, ...form } = props;
  const [first] = useState(form.draft);
  const isUsual = ({ name, required }: Setting) =>
    required || usual.includes(name) || name in first;
  const rest = settings.filter((setting) => !isUsual(setting));
  const rank = ({ name, required }: Setting) => (name === "name" ? 0 : required ? 1 : 2);
  return (
    <>
      <Fields settings={settings.filter(isUsual).sort((a, b) => rank(a) - rank(b))} {...form} />
      {rest.length > 0 && (
        <details open={rest.some(({ name }) => name === faultyKey(form.error)) || undefined}>
          <summary>More settings</summary>
          <Fields settings={rest} {...form} />
        </details>
      )}
    </>
  );
}

/** The choice among `kinds`, and then the settings of the chosen one. */
export function KindForm(
  props: FormProps & { kinds: Kind[]; fixedKind?: boolean; before?: ComponentChildren },
) {
  const { kinds, fixedKind, before, ...form } = props;
  const kind = kinds.find(({ type }) => type === form.draft.type);
  return (
    <>
      <div class="fields">
        {before}
        <Field
          label="Type"
          value={form.draft.type ?? ""}
          choices={choicesOf(kinds.map(({ type }) => type))}
          help={kind && <Help text={kind.help} />}
          disabled={form.readOnly === true || fixedKind}
          onChange={(type) =>
            form.onChange({ name: form.draft.name ?? "", type, ...placeOf(form.draft) })
          }
        />
      </div>
      <SettingsForm
        key={kind?.type}
        settings={kind?.settings.filter(({ name }) => name !== "type") ?? []}
        {...form}
      />
    </>
  );
}

function placeOf(draft: Draft): Draft {
  return Object.fromEntries(
    Object.entries(draft).filter(([key]) => key === "tenant" || key === "namespace"),
  );
}
