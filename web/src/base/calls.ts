// Reading from the server, and acting on it.
import { useCallback, useLayoutEffect, useState } from "preact/hooks";

import { get } from "./api";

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
