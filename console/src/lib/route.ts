import { Store } from "./store";

/** Everything that a bookmark must restore is in the address, after the #. */
export interface Route {
  path: string[];
  params: URLSearchParams;
}

export type Params = Record<string, string | number | boolean | string[] | null | undefined>;

/** Every link keeps these. */
const SCOPE = ["tenant", "namespace"];

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function read(): Route {
  const [, path = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { path: path.split("/").filter(Boolean).map(decode), params: new URLSearchParams(query) };
}

export const route = new Store(read());
addEventListener("hashchange", () => route.set(read()));

/** `?a=1&b=2`, or nothing. An empty value removes its parameter from `base`. */
export function queryOf(params: Params, base?: URLSearchParams): string {
  const all = new URLSearchParams(base);
  for (const [name, given] of Object.entries(params)) {
    all.delete(name);
    for (const value of [given ?? []].flat()) if (value !== "") all.append(name, String(value));
  }
  const text = all.toString();
  return text && `?${text}`;
}

function address(path: string[], params: Params, base?: URLSearchParams): string {
  return `#/${path.map(encodeURIComponent).join("/")}${queryOf(params, base)}`;
}

export function href(path: string[], params: Params = {}): string {
  const scope = Object.fromEntries(SCOPE.map((name) => [name, route.value.params.get(name)]));
  return address(path, { ...scope, ...params });
}

/** This page, with some parameters changed. */
export function hrefWith(params: Params): string {
  return address(route.value.path, params, route.value.params);
}

export function go(target: string): void {
  location.hash = target;
}

/** Without a step in the browser's history. */
export function replace(target: string): void {
  history.replaceState(null, "", target);
  route.set(read());
}

export function param(name: string): string {
  return route.value.params.get(name) ?? "";
}
