import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { asError } from "../api/load";
import { Icon, type IconName } from "./icon";
import { Failure } from "./states";

export interface Task {
  run: (work: () => unknown) => void;
  /** Makes a form's onSubmit. */
  submit: (work: () => unknown) => (event: Event) => void;
  busy: boolean;
  error?: Error;
}

/** Something that the user starts, and that may take a while or fail. */
export function useTask(): Task {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const perform = async (work: () => unknown) => {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (thrown) {
      setState({ busy: false, error: asError(thrown) });
    }
  };
  const run = (work: () => unknown) => {
    if (!state.busy) void perform(work);
  };
  const submit = (work: () => unknown) => (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
    run(work);
  };
  return { ...state, run, submit };
}

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input:enabled, textarea:enabled")?.focus();
    // Closing gives the focus back to the control that opened it.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} class={wide ? "wide" : ""} aria-label={title} onCancel={onClose}>
      <header>
        <h2>{title}</h2>
        <button type="button" class="plain" aria-label="Close" onClick={onClose}>
          <Icon name="close" />
        </button>
      </header>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends Omit<DialogProps, "children"> {
  verb: string;
  danger?: boolean;
  /** The dialog closes if this succeeds, and otherwise shows why not. */
  onSubmit: () => unknown;
  children: ComponentChildren | ((error: Error | undefined) => ComponentChildren);
}

export function FormDialog({ verb, danger, onSubmit, children, ...dialog }: FormDialogProps) {
  const task = useTask();
  const submit = task.submit(async () => {
    await onSubmit();
    dialog.onClose();
  });
  return (
    <Dialog {...dialog}>
      <form class="stack" onSubmit={submit}>
        {typeof children === "function"
          ? (children as (error?: Error) => ComponentChildren)(task.error)
          : children}
        <footer>
          <Failure error={task.error} />
          <div class="toolbar end">
            <button type="button" onClick={dialog.onClose}>
              Cancel
            </button>
            <button class={danger ? "danger" : "primary"} aria-busy={task.busy}>
              {verb}
            </button>
          </div>
        </footer>
      </form>
    </Dialog>
  );
}

export interface ButtonProps {
  label: string;
  icon?: IconName;
  look?: "primary" | "small";
}

/** A button that opens a dialog. */
export function Opener(
  props: ButtonProps & { children: (close: () => void) => ComponentChildren },
) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={props.look} onClick={() => setOpen(true)}>
        {props.icon && <Icon name={props.icon} />}
        {props.label}
      </button>
      {isOpen && props.children(() => setOpen(false))}
    </>
  );
}
