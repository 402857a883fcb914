import type { ComponentChildren } from "preact";
import { asError } from "../api/load";
import { capitalised } from "../lib/format";
import { Store, useStore } from "../lib/store";
import type { Tone } from "./badge";
import { FormDialog, Opener, useTask, type ButtonProps } from "./dialog";
import { Icon } from "./icon";
import { Notice } from "./states";

const SUCCESS_SHOWN_MS = 5000;

const toast = new Store<{ tone: Tone; text: string } | null>(null);

/** A success goes by itself; a failure stays until it is dismissed. */
export function announce(text: string, tone: Tone = "good"): void {
  const shown = { tone, text: capitalised(text) };
  toast.set(shown);
  if (tone !== "good") return;
  setTimeout(() => {
    if (toast.value === shown) toast.set(null);
  }, SUCCESS_SHOWN_MS);
}

// As a popover it lies above any open dialog.
const raise = (element: HTMLElement | null) => element?.showPopover();

export function Toast() {
  const shown = useStore(toast);
  return (
    shown && (
      <div key={shown.text} ref={raise} class="toast" popover="manual">
        <Notice tone={shown.tone}>{shown.text}</Notice>
        <button class="plain" aria-label="Dismiss" onClick={() => toast.set(null)}>
          <Icon name="close" />
        </button>
      </div>
    )
  );
}

/** Runs `work`, and announces its failure. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (thrown) {
    announce(asError(thrown).message, "bad");
  }
}

export function Action({ label, icon, look, run }: ButtonProps & { run: () => unknown }) {
  const task = useTask();
  return (
    <button
      type="button"
      class={look}
      aria-busy={task.busy}
      onClick={() => task.run(() => attempt(run))}
    >
      {icon && <Icon name={icon} />}
      {label}
    </button>
  );
}

/** An action that cannot be undone. The children say what it will do. */
export function Confirmed(
  props: ButtonProps & { question: string; run: () => unknown; children: ComponentChildren },
) {
  return (
    <Opener label={props.label} look={props.look}>
      {(close) => (
        <FormDialog
          title={props.question}
          verb={props.label}
          danger
          onSubmit={props.run}
          onClose={close}
        >
          <p>{props.children}</p>
        </FormDialog>
      )}
    </Opener>
  );
}

export function CopyButton({ text }: { text: string }) {
  const copy = async () => {
    if (!isSecureContext) throw new Error("Browsers copy only over HTTPS; select the text instead");
    await navigator.clipboard.writeText(text);
    announce("Copied");
  };
  return <Action label="Copy" icon="copy" run={copy} />;
}

export function FileButton(props: ButtonProps & { onFile: (file: File) => unknown }) {
  return (
    <label class="button">
      <Icon name="upload" />
      {props.label}
      <input
        type="file"
        class="unseen"
        onChange={({ currentTarget: input }) => {
          const file = input.files?.[0];
          if (file) void attempt(() => props.onFile(file));
          // So that the same file can be picked again once it has been corrected.
          input.value = "";
        }}
      />
    </label>
  );
}
