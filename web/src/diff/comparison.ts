// A comparison that the server holds for this page: its files, and their counts as they come.
import { useCallback, useLayoutEffect, useState } from "preact/hooks";

import { get, post, remove } from "../base/api";
import { asError } from "../base/calls";
import type { Comparison, Count } from "../base/types";

/** Names are slugs. With only the workspace it is a review. */
export interface ComparisonRequest {
  workspace: string;
  other?: string;
  step?: number;
  turn?: number;
}

export interface Held extends Comparison {
  path: string;
  // These go one after the other, so no answer is older than one that came before it.
  read: <T>(name: string) => Promise<T>;
  call: <T>(name: string, body?: object) => Promise<T>;
  close: () => Promise<unknown>;
}

/** How many decisions are on their way. Leaving the page would drop them. */
let unsent = 0;
addEventListener("beforeunload", (event) => {
  if (unsent) event.preventDefault();
});

function hold(comparison: Comparison): Held {
  const path = `comparisons/${comparison.id}`;
  let last: Promise<unknown> = Promise.resolve();
  const inOrder = <T>(call: () => Promise<T>) => {
    const next = last.then(call);
    last = next.catch(() => undefined);
    return next;
  };
  return {
    ...comparison,
    path,
    read: (name) => inOrder(() => get(`${path}/${name}`)),
    call: <T>(name: string, body?: object) => {
      unsent++;
      return inOrder(() => post<T>(`${path}/${name}`, body)).finally(() => unsent--);
    },
    close: () => inOrder(() => remove(path)),
  };
}

export function useComparison({ workspace, other, step, turn }: ComparisonRequest): {
  held?: Held;
  error?: Error;
  reopen: () => void;
} {
  const [state, setState] = useState<{ held?: Held; error?: Error }>({});
  const [round, setRound] = useState(0);
  useLayoutEffect(() => {
    let isWanted = true;
    setState({});
    const opening = post<Comparison>("comparisons", { workspace, other, step, turn }).then(hold);
    opening.then(
      (held) => isWanted && setState({ held }),
      (thrown: unknown) => isWanted && setState({ error: asError(thrown) }),
    );
    const close = () => {
      isWanted = false;
      opening.then((held) => held.close()).catch(() => undefined);
    };
    addEventListener("pagehide", close);
    return () => {
      removeEventListener("pagehide", close);
      close();
    };
  }, [workspace, other, step, turn, round]);
  return { ...state, reopen: useCallback(() => setRound((last) => last + 1), []) };
}

export interface Counts {
  /** Null for a file that cannot be read. */
  of: (Count | null)[];
  isComplete: boolean;
  error?: Error;
  set: (file: number, count: Count) => void;
}

/** It begins once there is a version, and again for each new one. */
export function useCounts(held: Held, version: string | undefined): Counts {
  const [of, setOf] = useState<Counts["of"]>([]);
  const [end, setEnd] = useState<{ version: string; error?: Error }>();
  const put = useCallback(
    (first: number, counts: Counts["of"]) =>
      setOf((last) =>
        Object.assign(last.slice(), Object.fromEntries(counts.map((count, i) => [first + i, count]))),
      ),
    [],
  );
  useLayoutEffect(() => {
    if (version === undefined) return;
    let isWanted = true;
    const count = async () => {
      for (let next = 0; next < held.files.length && isWanted;) {
        const counts = await held.read<Counts["of"]>(`counts/${next}`);
        put(next, counts);
        next += counts.length;
      }
    };
    count().then(
      () => isWanted && setEnd({ version }),
      (thrown: unknown) => isWanted && setEnd({ version, error: asError(thrown) }),
    );
    return () => {
      isWanted = false;
    };
  }, [held, version, put]);
  const hasEnded = end !== undefined && end.version === version;
  return {
    of,
    isComplete: hasEnded && !end.error,
    error: hasEnded ? end.error : undefined,
    set: (file, count) => put(file, [count]),
  };
}

export function total(counts: Counts, member: Exclude<keyof Count, "binary">): number {
  return counts.of.reduce((sum, count) => sum + Number(count?.[member] ?? 0), 0);
}
