// Carrying the decisions out: into the working tree, or onto a branch.
import { useState } from "preact/hooks";

import { useAction } from "../base/calls";
import { counted } from "../base/text";
import type { Finding, Outcome } from "../base/types";
import { Banner, blocks, Check, Dialog, Problem, Waiting } from "../base/widgets";
import { total } from "../diff/comparison";
import { Approvable } from "./Findings";
import type { Sitting } from "./sitting";

export interface Branched {
  merged: boolean;
  branch: string;
  commits: { id: string; subject: string }[];
  findings: Finding[];
}

interface MergeDialogProps {
  sitting: Sitting;
  name: string;
  close: () => void;
  done: (result: Outcome | Branched) => void;
}

const LISTED_MAX = 200;

export function MergeDialog({ sitting, name, close, done }: MergeDialogProps) {
  const { counts, state, forecast, approved } = sitting;
  const { run, busy, error } = useAction();
  const [toBranch, setToBranch] = useState(false);
  const [branch, setBranch] = useState(name);
  const [message, setMessage] = useState("");
  const [markers, setMarkers] = useState(false);
  const [refusal, setRefusal] = useState<Finding[]>();
  const [accepted, rejected, undecided] = [
    total(counts, "accepted"),
    total(counts, "rejected"),
    total(counts, "undecided"),
  ];
  const isTaken = ({ files = [] }: Finding) =>
    !files.length || files.some((file) => counts.of[file]?.accepted);
  const foreseen = (forecast.data?.findings ?? []).filter(
    (finding) => isTaken(finding) && !(toBranch && finding.kind === "conflict"),
  );
  const findings = (refusal ?? foreseen).filter(blocks);
  const unapproved = findings.filter(({ hold }) => typeof hold !== "number" || !approved.has(hold));
  const revision = state.data?.revision ?? 0;
  const submit = () =>
    run(async () => {
      const result = await (toBranch
        ? sitting.held.call<Branched>("branch", { revision, branch, message: message || null })
        : sitting.held.call<Outcome>("merge", { revision, markers }));
      if ("applied" in result ? result.applied : result.merged) done(result);
      else setRefusal(result.findings);
    });
  const target = (isBranch: boolean, label: string) => (
    <label class="check">
      <input
        type="radio"
        name="target"
        checked={toBranch === isBranch}
        onChange={() => {
          setToBranch(isBranch);
          setRefusal(undefined);
        }}
      />
      {label}
    </label>
  );
  return (
    <Dialog title="Merge what you accepted" close={close}>
      {counts.isComplete ? (
        <p class="bar">
          <span class="grow">
            {counted(accepted, "change")} accepted, {rejected} rejected, {undecided} undecided. What is not
            accepted stays in the workspace.
          </span>
          {undecided > 0 && (
            <button disabled={busy} onClick={() => run(() => sitting.decideRest("accepted"))}>
              Accept the undecided
            </button>
          )}
        </p>
      ) : (
        <Waiting>Counting…</Waiting>
      )}
      {!!state.data?.later && (
        <Banner tone="warn">
          The agent has changed {counted(state.data.later, "file")} since. Only what this page shows is
          merged.
        </Banner>
      )}
      <fieldset>
        <legend>Where</legend>
        {target(false, "Into the working tree, uncommitted")}
        {target(true, "Onto a branch, leaving the working tree alone")}
        {toBranch && (
          <div class="fields">
            <label>
              Branch
              <input value={branch} onInput={(event) => setBranch(event.currentTarget.value)} />
            </label>
            <label>
              Message, for what the agent has not committed
              <input value={message} onInput={(event) => setMessage(event.currentTarget.value)} />
            </label>
            <p class="quiet">
              {rejected + undecided
                ? "Since not all is accepted, it becomes one commit."
                : "The agent's commits are kept."}
            </p>
          </div>
        )}
      </fieldset>
      {refusal && <Banner tone="bad">Nothing was changed. These stand in the way:</Banner>}
      <ul class="obstacles">
        {(findings.length > LISTED_MAX ? unapproved.slice(0, LISTED_MAX) : findings).map((finding) => (
          <li class="bar" key={finding.hold ?? undefined}>
            <Approvable finding={finding} sitting={sitting} />
          </li>
        ))}
        {unapproved.length > LISTED_MAX && <li class="quiet">and {unapproved.length - LISTED_MAX} more</li>}
      </ul>
      {findings.some(({ kind }) => kind === "refused") && <p>Reject a refused file, to merge the rest.</p>}
      {!toBranch && findings.some(({ kind }) => kind === "conflict") && (
        <Check checked={markers} set={setMarkers}>
          Write both sides of each conflict into the working tree, between markers
        </Check>
      )}
      <Problem error={error ?? sitting.action.error ?? counts.error} />
      <footer>
        <button onClick={close}>Cancel</button>
        <button class="primary" disabled={busy || !counts.isComplete || !accepted} onClick={submit}>
          {toBranch ? "Make the branch" : "Merge now"}
        </button>
      </footer>
    </Dialog>
  );
}
