// Reading from the server, acting on it, keys, and long lists.
import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { get } from "./api";
import { shortcuts } from "./store";

export const asError = (thrown: unknown): Error =>
  thrown instanceof Error ? thrown : new Error(String(thrown));

export interface Reading<T> {
  data?: T;
  error?: Error;
  reload: () => void;
}

interface ReadingOptions {
  /** Milliseconds between an answer and the next call. */
  every?: number;
  /** It reads again when this changes, and keeps what it has meanwhile. */
  version?: string | number;
}

/** With a null path it waits. An answer that equals the last is the same object. */
export function useReading<T>(path: string | null, { every, version }: ReadingOptions = {}): Reading<T> {
  const [state, setState] = useState<{ path?: string; data?: T; error?: Error }>({});
  const [round, setRound] = useState(0);
  useLayoutEffect(() => {
    if (path === null) return;
    let timer: number | undefined;
    let isWanted = true;
    const read = async () => {
      const next: typeof state = await get<T>(path).then(
        (data) => ({ path, data }),
        (thrown: unknown) => ({ path, error: asError(thrown) }),
      );
      if (!isWanted) return;
      setState((last) => {
        const keeps =
          last.path === path && (next.error ?? JSON.stringify(last.data) === JSON.stringify(next.data));
        return keeps ? { ...next, data: last.data } : next;
      });
      if (every) timer = window.setTimeout(() => void read(), every);
    };
    void read();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, every, version, round]);
  const reload = useCallback(() => setRound((last) => last + 1), []);
  return state.path === path ? { data: state.data, error: state.error, reload } : { reload };
}

export interface Action {
  run: (work: () => Promise<unknown>) => void;
  busy: boolean;
  error?: Error;
}

export function useAction(): Action {
  const [running, setRunning] = useState(0);
  const [error, setError] = useState<Error>();
  const run = useCallback((work: () => Promise<unknown>) => {
    setError(undefined);
    setRunning((count) => count + 1);
    void work()
      .catch((thrown: unknown) => setError(asError(thrown)))
      .finally(() => setRunning((count) => count - 1));
  }, []);
  return { run, busy: running > 0, error };
}

/** Single keys, unless the person is typing or has a dialog open. */
export function useKeys(keys: Record<string, (() => void) | undefined>): void {
  const latest = useRef(keys);
  latest.current = keys;
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const act = Object.hasOwn(latest.current, event.key) ? latest.current[event.key] : undefined;
      const types =
        event.target instanceof Element &&
        event.target.closest("textarea, select, input:not([type=checkbox], [type=radio])");
      const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
      if (!act || types || isChord || shortcuts.value === "off" || document.querySelector("dialog[open]"))
        return;
      event.preventDefault();
      act();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = title;
  }, [title]);
}

export type VirtualList = Virtualizer<HTMLElement, HTMLElement>;

/** Which of many rows are near the visible part of `scroller`. */
export function useVirtual<T extends { key: string }>(
  rows: T[],
  scroller: RefObject<HTMLElement | null>,
  height: (row: T | undefined) => number,
): VirtualList {
  const [, setFrame] = useState(0);
  const options = {
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (i: number) => height(rows[i]),
    getItemKey: useCallback((i: number) => rows[i]?.key ?? i, [rows]),
    overscan: 20,
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    onChange: () => setFrame((frame) => frame + 1),
  };
  const [list] = useState((): VirtualList => new Virtualizer(options));
  list.setOptions(options);
  useLayoutEffect(() => list._didMount(), [list]);
  useLayoutEffect(() => list._willUpdate());
  return list;
}
