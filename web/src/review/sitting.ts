// What the parts of a review share: the server's view of it, and the calls that change it.
import { useEffect, useMemo, useState } from "preact/hooks";

import { type Action, type Reading, useAction, useReading } from "../base/calls";
import type { Finding, Remark, Verdict } from "../base/types";
import { type Counts, type Held, useCounts } from "../diff/comparison";

interface State {
  /** The workspace has been merged or updated since. */
  overtaken: boolean;
  /** How many files the agent has changed since. */
  later: number;
  revision: number;
}

export interface Sitting {
  held: Held;
  /** The workspace's slug. */
  workspace: string;
  state: Reading<State>;
  counts: Counts;
  /** It changes when decisions must be read again. */
  version: string;
  forecast: Reading<{ findings: Finding[] }>;
  findingsOf: (file: number) => Finding[];
  remarks: Reading<Remark[]>;
  approved: ReadonlySet<number>;
  action: Action;
  /** The first diff has come, so the work that can wait may begin. */
  begin: () => void;
  decideRest: (verdict: Verdict) => Promise<void>;
  approve: (hold: number, approved: boolean) => Promise<void>;
}

const EVERY_MS = 1500;

export function useSitting(held: Held, workspace: string): Sitting {
  const [hasBegun, setBegun] = useState(false);
  const [round, setRound] = useState(0);
  const [approved, setApproved] = useState<ReadonlySet<number>>(new Set());
  const later = (name: string) => (hasBegun ? `${held.path}/${name}` : null);
  const state = useReading<State>(later("state"), { every: EVERY_MS });
  const remarks = useReading<Remark[]>(later("comments"), { every: 2 * EVERY_MS });
  const forecast = useReading<{ findings: Finding[] }>(later("forecast"));
  // It fails while another merge is under way.
  const { error: failure, reload } = forecast;
  useEffect(() => {
    const timer = failure && setTimeout(reload, EVERY_MS);
    return () => clearTimeout(timer);
  }, [failure, reload]);
  const version = `${state.data?.revision ?? 0} ${round}`;
  const counts = useCounts(held, hasBegun ? version : undefined);
  const byFile = useMemo(() => {
    const found = new Map<number, Finding[]>();
    for (const finding of forecast.data?.findings ?? [])
      for (const file of finding.files ?? []) found.set(file, [...(found.get(file) ?? []), finding]);
    return found;
  }, [forecast.data]);
  // Where there is no first diff to wait for, as of a lockfile.
  useEffect(() => {
    const timer = setTimeout(() => setBegun(true), held.files.length ? 500 : 0);
    return () => clearTimeout(timer);
  }, [held]);

  const { call } = held;
  return {
    held,
    workspace,
    state,
    counts,
    version,
    forecast,
    findingsOf: (file) => byFile.get(file) ?? [],
    remarks,
    approved,
    action: useAction(),
    begin: () => setBegun(true),
    decideRest: (verdict) =>
      call<undefined>("decide", { rest: true, verdict }).finally(() => setRound((last) => last + 1)),
    approve: async (hold, isApproved) => {
      await call("approve", { hold, approved: isApproved });
      setApproved(
        (last) => new Set(isApproved ? [...last, hold] : [...last].filter((other) => other !== hold)),
      );
    },
  };
}
