import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface FieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  help?: ComponentChildren;
  /** Pairs of a value and its label make it a list to choose from. */
  choices?: [string, string][];
  type?: "text" | "password" | "datetime-local" | "lines";
  placeholder?: string;
  required?: boolean;
  disabled?: boolean;
  invalid?: boolean;
}

export function Field({ label, help, choices, type, invalid, onChange, ...given }: FieldProps) {
  const id = useId();
  const shared = {
    ...given,
    id,
    "aria-invalid": invalid,
    "aria-describedby": help ? `${id}-help` : undefined,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  return (
    <div class={`field${given.required ? " required" : ""}`}>
      <label for={id}>{label}</label>
      {choices ? (
        <select {...shared}>
          <Choices of={choices} />
        </select>
      ) : type === "lines" ? (
        <textarea {...shared} rows={Math.min(8, given.value.split("\n").length + 1)} />
      ) : type === "password" ? (
        <input {...shared} type="password" autocomplete="new-password" />
      ) : type === "datetime-local" ? (
        <input {...shared} type="datetime-local" step="0.001" />
      ) : (
        <input {...shared} type="text" spellcheck={false} autocomplete="off" />
      )}
      {help && <small id={`${id}-help`}>{help}</small>}
    </div>
  );
}

export function Choices({ of }: { of: [string, string][] }) {
  return (
    <>
      {of.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </>
  );
}

/** Choices that are their own labels. */
export function choicesOf(values: string[]): [string, string][] {
  return values.map((value) => [value, value]);
}

interface CheckProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  /** The label is only for screen readers. */
  bare?: boolean;
  disabled?: boolean;
}

export function Check({ label, bare, onChange, ...given }: CheckProps) {
  return (
    <label class="check">
      <input
        {...given}
        type="checkbox"
        aria-label={bare ? label : undefined}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {!bare && label}
    </label>
  );
}

export function SearchBox(props: {
  label: string;
  placeholder?: string;
  value: string;
  onChange: (value: string) => void;
}) {
  return (
    <input
      type="search"
      aria-label={props.label}
      placeholder={props.placeholder ?? props.label}
      spellcheck={false}
      value={props.value}
      onInput={(event) => props.onChange(event.currentTarget.value)}
    />
  );
}

export function Picker(props: {
  label: string;
  value: string;
  choices: [string, string][];
  onChange: (value: string) => void;
}) {
  const id = useId();
  return (
    <span class="picker">
      <label for={id}>{props.label}</label>
      <select
        id={id}
        value={props.value}
        onInput={(event) => props.onChange(event.currentTarget.value)}
      >
        <Choices of={props.choices} />
      </select>
    </span>
  );
}
