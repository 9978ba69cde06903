// Values that several parts of the page share.
import { useLayoutEffect, useState } from "preact/hooks";

export class Store<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  subscribe(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    listener(this.value);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setValue] = useState(store.value);
  useLayoutEffect(() => store.subscribe(setValue), [store]);
  return store.value;
}

/** A choice that the browser remembers. The first is the default. */
function preference<T extends string>(name: string, first: T, ...others: T[]): Store<T> {
  const store = new Store(others.find((choice) => choice === localStorage.getItem(name)) ?? first);
  store.subscribe((choice) => localStorage.setItem(name, choice));
  return store;
}

export const theme = preference<"system" | "light" | "dark">("theme", "system", "light", "dark");
export const layout = preference<"unified" | "split">("layout", "unified", "split");
export const shortcuts = preference<"on" | "off">("shortcuts", "on", "off");
