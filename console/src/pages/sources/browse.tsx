import { useState } from "preact/hooks";
import { call } from "../../api/client";
import { useGet } from "../../api/load";
import { sourcePath, type Source, type Tag } from "../../api/sources";
import { plural } from "../../lib/format";
import { go, hrefWith, queryOf } from "../../lib/route";
import { Action, announce } from "../../ui/action";
import { Check } from "../../ui/fields";
import { Icon } from "../../ui/icon";
import { Card } from "../../ui/page";
import { Loaded } from "../../ui/states";

const SHOWN_AT_ONCE = 500;

interface Child {
  variable: boolean;
  tag: { name: string; node: string; description?: string; unit?: string };
}

interface TreeProps {
  source: Source;
  /** Begins the names of the tags at this level. */
  prefix: string;
  /** By node. Each is named by its whole path. */
  ticked: Map<string, Child>;
  onTick: (child: Child, isTicked: boolean) => void;
  /** A folder above is ticked. */
  covered: boolean;
}

function TreeNode({ child: { variable, tag }, ...tree }: TreeProps & { child: Child }) {
  const [isOpen, setOpen] = useState(false);
  const name = tree.prefix + tag.name;
  const isTicked = tree.covered || tree.ticked.has(tag.node);
  return (
    <li>
      <div class={variable ? "variable" : "folder"}>
        <button
          class="plain"
          aria-label={`Open ${tag.name}`}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <Icon name={isOpen ? "down" : "right"} />
        </button>
        <Check
          label={tag.name}
          checked={isTicked}
          disabled={tree.covered || !tree.source.editable}
          onChange={(on) => tree.onTick({ variable, tag: { ...tag, name } }, on)}
        />
        <small>{[tag.unit, tag.description, tag.node].filter(Boolean).join(" · ")}</small>
      </div>
      {isOpen && (
        <Level
          {...tree}
          node={tag.node}
          prefix={`${name}.`}
          covered={tree.covered || (isTicked && !variable)}
        />
      )}
    </li>
  );
}

function Level({ node, ...tree }: TreeProps & { node?: string }) {
  const children = useGet<Child[]>(`${sourcePath(tree.source.name)}/nodes${queryOf({ node })}`);
  const [shown, setShown] = useState(SHOWN_AT_ONCE);
  return (
    <>
      <Loaded from={children}>
        {(all) => (
          <ul class="tree">
            {all.slice(0, shown).map((child) => (
              <TreeNode key={child.tag.node} child={child} {...tree} />
            ))}
            {all.length === 0 && <li class="quiet">Nothing is under this node.</li>}
            {all.length > shown && (
              <li>
                <Action
                  label={`Show more of ${plural(all.length, "node")}`}
                  look="small"
                  run={() => setShown(2 * shown)}
                />
              </li>
            )}
          </ul>
        )}
      </Loaded>
      {children.error && (
        <div class="toolbar">
          <Action label="Try again" run={children.reload} />
          {tree.source.settings.security !== "none" && (
            <a href={hrefWith({ tab: "Certificates" })}>Review certificates</a>
          )}
        </div>
      )}
    </>
  );
}

/** Returns how many were new. A folder stands for all the variables under it. */
async function addTags(source: Source, ticked: Child[]): Promise<number> {
  const path = sourcePath(source.name);
  const found: Tag[][] = [];
  for (const { variable, tag } of ticked) {
    const query = queryOf({ node: tag.node, prefix: `${tag.name}.` });
    found.push(variable ? [tag] : await call<Tag[]>("GET", `${path}/variables${query}`));
  }
  const old = await call<Tag[]>("GET", `${path}/tags`);
  const fresh = new Map(found.flat().map((tag) => [tag.node, tag]));
  for (const { node } of old) fresh.delete(node);
  await call("PATCH", path, { body: { tag: [...old, ...fresh.values()] } });
  return fresh.size;
}

export function Browse({ source }: { source: Source }) {
  const [ticked, setTicked] = useState(new Map<string, Child>());
  const onTick = (child: Child, isTicked: boolean) => {
    const next = new Map(ticked).set(child.tag.node, child);
    if (!isTicked) next.delete(child.tag.node);
    setTicked(next);
  };
  const add = async () => {
    announce(`Added ${plural(await addTags(source, [...ticked.values()]), "tag")}`);
    go(hrefWith({ tab: "Tags" }));
  };
  const actions =
    ticked.size > 0 ? (
      <Action label="Add the ticked nodes" icon="plus" look="primary" run={add} />
    ) : (
      source.editable && <span class="quiet">Tick variables, or whole folders.</span>
    );
  return (
    <Card title="Objects" actions={actions}>
      <Level {...{ source, ticked, onTick }} prefix={`${source.name}.`} covered={false} />
    </Card>
  );
}
