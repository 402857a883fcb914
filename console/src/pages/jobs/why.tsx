import { url } from "../../api/client";
import { useGet } from "../../api/load";
import { useSession } from "../../api/session";
import { capitalised } from "../../lib/format";
import { Badge } from "../../ui/badge";
import { Loaded } from "../../ui/states";

interface Stage {
  stage: string;
  name: string;
  state: "ok" | "stopped" | "skipped";
  message: string;
}

const LOOKS = {
  ok: ["good", "Passes"],
  stopped: ["bad", "Stops here"],
  skipped: ["idle", "Not selected"],
} as const;

/** Follows a tag from its device to each destination. */
export function Why({ tag }: { tag: string }) {
  const stages = useGet<Stage[]>(useSession().scoped(url`/weir/v1/why/${tag}`), { every: 3000 });
  return (
    <Loaded from={stages}>
      {(all) => (
        <ol class="stages">
          {all.map(({ stage, name, state, message }, index) => (
            <li key={index}>
              <Badge tone={LOOKS[state][0]}>{LOOKS[state][1]}</Badge>
              <div>
                <strong>{stage === "store" ? "Store" : `${capitalised(stage)} ${name}`}</strong>
                <p>{capitalised(message)}</p>
              </div>
            </li>
          ))}
        </ol>
      )}
    </Loaded>
  );
}
