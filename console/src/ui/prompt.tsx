import { useState } from "preact/hooks";
import { FormDialog, Opener, type ButtonProps } from "./dialog";
import { Field } from "./fields";

interface PromptProps extends ButtonProps {
  /** Their labels. The first is required. */
  fields: string[];
  onSubmit: (...values: string[]) => unknown;
}

function PromptDialog({ label, fields, onSubmit, onClose }: PromptProps & { onClose: () => void }) {
  const [values, setValues] = useState(fields.map(() => ""));
  return (
    <FormDialog title={label} verb="Add" onSubmit={() => onSubmit(...values)} onClose={onClose}>
      {fields.map((field, index) => (
        <Field
          key={field}
          label={field}
          required={index === 0}
          value={values[index] ?? ""}
          onChange={(text) => setValues(values.with(index, text))}
        />
      ))}
    </FormDialog>
  );
}

/** A button that asks for a few texts, to add something. */
export function Prompt(props: PromptProps) {
  return (
    <Opener icon={props.look === "small" ? undefined : "plus"} {...props}>
      {(close) => <PromptDialog {...props} onClose={close} />}
    </Opener>
  );
}
