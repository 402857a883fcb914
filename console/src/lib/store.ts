import { useLayoutEffect, useState } from "preact/hooks";

/** A value that outlives components. */
export class Store<T> {
  readonly #listeners = new Set<() => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    if (value === this.#value) return;
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => store.subscribe(() => setSeen(store.value)), [store]);
  return store.value;
}

/** Text that the browser keeps, and shares between its tabs. */
export function remembered(name: string, otherwise: string): Store<string> {
  const key = `weir.${name}`;
  const read = () => localStorage.getItem(key) ?? otherwise;
  const store = new Store(read());
  store.subscribe(() => localStorage.setItem(key, store.value));
  addEventListener("storage", () => store.set(read()));
  return store;
}
