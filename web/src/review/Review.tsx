// The review of one workspace, at one instant.
import { useState } from "preact/hooks";

import { go, slug, useAddress, withQuery } from "../base/address";
import { GONE, hasStatus } from "../base/api";
import { Confirm, type Deed } from "../base/Confirm";
import { useKeys } from "../base/keys";
import { counted, Lines, Text } from "../base/text";
import type { Outcome, Workspace } from "../base/types";
import {
  Badge,
  Banner,
  blocks,
  Check,
  Empty,
  FINDING_TONES,
  FindingText,
  Problem,
  Some,
  Waiting,
} from "../base/widgets";
import { useChoice } from "../diff/choice";
import { type Held, total, useComparison } from "../diff/comparison";
import { FileTree } from "../diff/FileTree";
import { type Branched, MergeDialog } from "./MergeDialog";
import { RemarksDialog } from "./RemarksDialog";
import { ReviewFile, verdictOf } from "./ReviewFile";
import { type Sitting, useSitting } from "./sitting";

/** What has just been done. */
type Report = Outcome | Branched | string;

function Marks({ sitting, index }: { sitting: Sitting; index: number }) {
  const count = sitting.counts.of[index];
  const verdict = verdictOf(count);
  const remarks = sitting.remarks.data?.filter(({ file, resolved }) => file === index && !resolved).length;
  const finding = sitting.findingsOf(index)[0];
  const mark = (sign: string, label: string, tone: string) => (
    <span class={`mark ${tone}`} role="img" aria-label={label} title={label}>
      {sign}
    </span>
  );
  return (
    <>
      {finding && <Badge tone={FINDING_TONES[finding.kind]}>{finding.kind}</Badge>}
      {!!remarks && mark("❝", counted(remarks, "comment"), "info")}
      {count?.viewed && mark("◉", "viewed", "quiet")}
      {verdict === "accepted" && mark("✓", "accepted", "good")}
      {verdict === "rejected" && mark("✗", "rejected", "bad")}
      {count && !verdict && mark("◐", "decided in part", "warn")}
    </>
  );
}

function Changes({ sitting, reopen }: { sitting: Sitting; reopen: () => void }) {
  const { data, error } = sitting.state;
  const news = hasStatus(error, GONE)
    ? "The server no longer holds the instant that this page shows. Your decisions are kept."
    : data?.overtaken
      ? "This workspace has been merged or updated since. Your decisions are kept."
      : data?.later
        ? `The agent has changed ${counted(data.later, "file")} since. A merge takes only what is shown here.`
        : undefined;
  if (!news) return hasStatus(error, 0) ? null : <Problem error={error} />;
  return (
    <Banner tone="warn">
      <span class="grow">{news}</span>
      <button onClick={reopen}>Show the latest</button>
    </Banner>
  );
}

/** What a merge would say that concerns no file of the list. */
function Notes({ sitting: { forecast, held } }: { sitting: Sitting }) {
  const notes = forecast.data?.findings.filter(({ files }) => !files?.length) ?? [];
  if (!notes.length && !held.ignored) return null;
  return (
    <details class="merge-notes" open={notes.some(blocks)}>
      <summary>
        {[
          notes.length && counted(notes.length, "note"),
          held.ignored && `${counted(held.ignored, "ignored file")} left out`,
        ]
          .filter(Boolean)
          .join(", ")}
      </summary>
      <Some items={notes} show={(finding) => <FindingText finding={finding} />} />
    </details>
  );
}

interface InstantProps {
  held: Held;
  workspace: Workspace;
  reopen: () => void;
  report: (report: Report) => void;
  takeBack: () => void;
}

function Instant({ held, workspace, reopen, report, takeBack }: InstantProps) {
  const sitting = useSitting(held, slug(workspace.name));
  const { counts, action, forecast } = sitting;
  const onlyNew = useAddress().query.has("new") && held.was_reviewed;
  const choice = useChoice(held.files, onlyNew);
  const [dialog, setDialog] = useState<"merge" | "remarks">();
  const close = () => setDialog(undefined);
  useKeys({ m: held.files.length ? () => setDialog("merge") : undefined });
  const { index } = choice;
  const file = index === undefined ? undefined : held.files[index];
  const open = sitting.remarks.data?.filter(({ resolved }) => !resolved).length ?? workspace.comments;
  const rest = (verdict: "accepted" | "rejected", label: string) => (
    <button disabled={action.busy} onClick={() => action.run(() => sitting.decideRest(verdict))}>
      {label}
    </button>
  );
  const finish = () =>
    action.run(async () => {
      await sitting.held.call("leave");
      report("The files that you viewed or decided count as reviewed. Nothing was merged.");
      reopen();
    });
  return (
    <>
      <div class="bar toolbar">
        <h2>{counted(held.files.length, "file")}</h2>
        <Lines added={total(counts, "added")} removed={total(counts, "removed")} />
        {held.files.length > 0 && (
          <span class="quiet" role="status">
            {!counts.isComplete
              ? "Counting…"
              : !forecast.data && !forecast.error
                ? "Checking what a merge would hold…"
                : `${total(counts, "viewed")} viewed; ${counted(total(counts, "undecided"), "change")} undecided`}
          </span>
        )}
        {held.was_reviewed && (
          <Check checked={onlyNew} set={(on) => go(withQuery({ new: on ? "1" : null }))}>
            Only new since my last review ({held.files.filter((changed) => changed.new).length})
          </Check>
        )}
        <span class="grow" />
        <button onClick={() => setDialog("remarks")}>Comments{open ? ` (${open})` : ""}</button>
        <button onClick={takeBack}>Take a merge back…</button>
        {held.files.length > 0 && (
          <>
            <span class="pair">
              {rest("accepted", "Accept the rest")}
              {rest("rejected", "Reject the rest")}
            </span>
            <button disabled={action.busy} onClick={finish}>
              Finish review
            </button>
            <button class="primary" onClick={() => setDialog("merge")}>
              Merge…
            </button>
          </>
        )}
      </div>
      <Changes sitting={sitting} reopen={reopen} />
      {!dialog && <Problem error={action.error} />}
      {!sitting.state.error && !sitting.state.data?.overtaken && <Problem error={forecast.error} />}
      <Notes sitting={sitting} />
      {index !== undefined && file ? (
        <div class="panes">
          <FileTree
            files={held.files}
            choice={choice}
            counts={counts}
            marks={(i) => <Marks sitting={sitting} index={i} />}
          />
          <ReviewFile key={index} {...{ sitting, index, file, choice, onlyNew, reopen }} />
        </div>
      ) : onlyNew && held.files.length ? (
        <Empty title="Nothing has changed since your last review" />
      ) : (
        <Empty title="Nothing to review">
          <p>
            No file differs from the workspace's base. Once its work is done,{" "}
            <code>
              wsfs rm <Text>{workspace.name}</Text>
            </code>{" "}
            removes it.
          </p>
        </Empty>
      )}
      {dialog === "remarks" && <RemarksDialog sitting={sitting} choice={choice} close={close} />}
      {dialog === "merge" && (
        <MergeDialog
          sitting={sitting}
          name={workspace.name}
          close={close}
          done={(result) => {
            close();
            report(result);
            if ("applied" in result) reopen();
          }}
        />
      )}
    </>
  );
}

function Reported({
  report,
  takeBack,
  dismiss,
}: {
  report: Report;
  takeBack: () => void;
  dismiss: () => void;
}) {
  const findings = typeof report === "string" ? [] : report.findings;
  const isMerge = typeof report !== "string" && "applied" in report;
  const text =
    typeof report === "string"
      ? report
      : isMerge
        ? `Merged: ${counted(report.files.length, "file")} changed in your working tree.`
        : `Put ${counted(report.commits.length, "commit")} on the branch ${report.branch}.`;
  return (
    <Banner tone={findings.some(blocks) ? "warn" : "good"}>
      <div class="grow">
        <Text>{text}</Text>
        <Some items={findings} show={(finding) => <FindingText finding={finding} />} />
      </div>
      {isMerge && report.files.length > 0 && <button onClick={takeBack}>Take it back…</button>}
      <button onClick={dismiss}>Dismiss</button>
    </Banner>
  );
}

export function Review({ workspace }: { workspace: Workspace }) {
  const name = slug(workspace.name);
  const { held, error, reopen } = useComparison({ workspace: name });
  const [report, setReport] = useState<Report>();
  const [deed, setDeed] = useState<Deed>();
  const takeBack = () =>
    setDeed({
      title: "Take the merge back",
      explanation:
        "The last merge leaves your working tree. Your later edits stay, and the workspace has its work again.",
      path: `workspaces/${name}/revert`,
      body: {},
    });
  return (
    <>
      {report && <Reported report={report} takeBack={takeBack} dismiss={() => setReport(undefined)} />}
      <Problem error={error} retry={reopen} />
      {held ? (
        <Instant
          key={held.id}
          held={held}
          workspace={workspace}
          reopen={reopen}
          report={setReport}
          takeBack={takeBack}
        />
      ) : (
        !error && <Waiting />
      )}
      {deed && (
        <Confirm
          deed={deed}
          close={() => setDeed(undefined)}
          done={({ files }) => {
            setDeed(undefined);
            setReport(
              `The merge is taken back: ${counted(files.length, "file")} changed in your working tree.`,
            );
            reopen();
          }}
        />
      )}
    </>
  );
}
