import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { textOf, type JsonObject } from "../lib/json";
import { queryOf, type Params } from "../lib/route";
import { url } from "./client";

export interface Me {
  client: string;
  tenant: string;
  role: "none" | "reader" | "writer" | "administrator";
  hub_wide: boolean;
}

/** Who is signed in, and the namespace that the pages show. */
export class Session {
  constructor(
    readonly me: Me,
    readonly tenant: string,
    readonly namespace: string,
  ) {}

  get administersTenant(): boolean {
    return this.me.role === "administrator";
  }

  /** Only then may it define sources, jobs and tables. */
  get administersHub(): boolean {
    return this.administersTenant && this.me.hub_wide;
  }

  get tenantPath(): string {
    return url`/api/v1/Tenants/${this.tenant}`;
  }

  get spacePath(): string {
    return this.tenantPath + url`/Namespaces/${this.namespace}`;
  }

  streamPath(id: string): string {
    return this.spacePath + url`/Streams/${id}`;
  }

  /** A route that takes the namespace as parameters. */
  scoped(path: string, params: Params = {}): string {
    return path + queryOf({ tenant: this.tenant, namespace: this.namespace, ...params });
  }

  /** The same client, in the namespace of an object that has these settings. */
  movedTo({ tenant, namespace }: JsonObject): Session {
    return new Session(this.me, textOf(tenant ?? "default"), textOf(namespace ?? "default"));
  }

  /** The settings that put a new object in this namespace. */
  get placement(): Record<string, string> {
    const both = Object.entries({ tenant: this.tenant, namespace: this.namespace });
    return Object.fromEntries(both.filter(([, id]) => id !== "default"));
  }
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("a page is shown without a session");
  return session;
}
