// An undo, a restore, or taking a merge back: first what it would do, and then the deed.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import { post } from "./api";
import { useAction } from "./calls";
import type { Outcome } from "./types";
import { blocks, Check, Dialog, OutcomeList, Problem, Waiting } from "./widgets";

export interface Deed {
  title: string;
  explanation: ComponentChildren;
  path: string;
  body: object;
}

export function Confirm({
  deed,
  close,
  done,
}: {
  deed: Deed;
  close: () => void;
  done: (outcome: Outcome) => void;
}) {
  const [plan, setPlan] = useState<Outcome>();
  const [markers, setMarkers] = useState(false);
  const { run, busy, error } = useAction();
  useLayoutEffect(
    () => run(async () => setPlan(await post(deed.path, { ...deed.body, dry_run: true, markers }))),
    [deed, markers, run],
  );
  const carryOut = () =>
    run(async () => {
      const outcome = await post<Outcome>(deed.path, { ...deed.body, markers });
      (outcome.applied ? done : setPlan)(outcome);
    });
  const stops = plan?.findings.some(
    (finding) => blocks(finding) && !(markers && finding.kind === "conflict"),
  );
  return (
    <Dialog title={deed.title} close={close}>
      <p>{deed.explanation}</p>
      {plan ? <OutcomeList outcome={plan} /> : busy && <Waiting />}
      {(markers || plan?.findings.some(({ kind }) => kind === "conflict")) && (
        <Check checked={markers} set={setMarkers}>
          Write both sides of each conflict, between markers
        </Check>
      )}
      <Problem error={error} />
      <footer>
        <button onClick={close}>Cancel</button>
        <button class="primary" disabled={busy || !plan || stops} onClick={carryOut}>
          {deed.title}
        </button>
      </footer>
    </Dialog>
  );
}
