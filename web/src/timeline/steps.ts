// A workspace's steps: the latest as they come, and earlier ones when asked for.
import { useMemo, useState } from "preact/hooks";

import { slug } from "../base/address";
import { get } from "../base/api";
import { useAction, useReading } from "../base/calls";
import type { Workspace } from "../base/types";

export interface Step {
  step: number;
  turn: number | null;
  title: string;
  commands: string[];
  time: string;
  paths: string[];
  git: boolean;
  refused: string[];
  requests: string[];
  /** How many of each list are left out. */
  more: Record<"paths" | "refused" | "requests", number>;
  snapshots: string[];
  /** A log would fold it. */
  quiet: boolean;
}

/** Newest first. */
export interface Page {
  steps: Step[];
  prompts: Record<number, string | undefined>;
  has_earlier: boolean;
  elsewhere: { time: string; title: string }[];
}

const oldest = (page: Page) => page.steps.at(-1)?.step ?? 0;

function join(later: Page, earlier: Page): Page {
  const steps = [...later.steps, ...earlier.steps.filter(({ step }) => step < oldest(later))];
  return { ...earlier, steps, prompts: { ...earlier.prompts, ...later.prompts } };
}

export function useSteps({ name, active, size, changed, state }: Workspace) {
  const path = `workspaces/${slug(name)}/steps`;
  const latest = useReading<Page>(path, { every: 10000, version: [active, size, changed, state].join() });
  const [kept, setKept] = useState<Page>();
  const action = useAction();
  // What was kept is of no use once more than a page has come since.
  const page = useMemo(
    () =>
      latest.data && kept && (kept.steps[0]?.step ?? 0) >= oldest(latest.data)
        ? join(latest.data, kept)
        : latest.data,
    [latest.data, kept],
  );
  const readEarlier = () => {
    if (page) action.run(async () => setKept(join(page, await get<Page>(`${path}/before/${oldest(page)}`))));
  };
  return { page, error: latest.error ?? action.error, reload: latest.reload, readEarlier, busy: action.busy };
}
