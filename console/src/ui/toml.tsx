import { stringify } from "smol-toml";
import { useLoad } from "../api/load";
import type { JsonObject } from "../lib/json";
import { CopyButton } from "./action";
import { Dialog, Opener } from "./dialog";
import { Loaded, Notice } from "./states";

interface Props {
  /** The name of the array of tables, such as "source". */
  table: string;
  settings: () => JsonObject | Promise<JsonObject>;
}

function Toml({ table, settings }: Props) {
  const text = useLoad(table, async () =>
    // The file would take ${ for an environment variable.
    stringify({ [table]: [await settings()] }).replaceAll("${", () => "$${"),
  );
  return (
    <Loaded from={text}>
      {(toml) => (
        <div class="stack">
          <pre tabIndex={0}>{toml}</pre>
          <div class="toolbar">
            <span class="quiet">Passwords and other secrets are left out.</span>
            <span class="end">
              <CopyButton text={toml} />
            </span>
          </div>
        </div>
      )}
    </Loaded>
  );
}

export function CopyAsToml(props: Props) {
  return (
    <Opener label="Copy as TOML" icon="copy">
      {(close) => (
        <Dialog title="For a configuration file" wide onClose={close}>
          <Toml {...props} />
        </Dialog>
      )}
    </Opener>
  );
}

export function FromFileNotice() {
  return (
    <Notice tone="idle">
      This comes from the configuration file, so it is read-only here. Change the file and run{" "}
      <code>weir reload</code>.
    </Notice>
  );
}
