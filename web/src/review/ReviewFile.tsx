// One file of a review: what a merge would say of it, the decision about all of it, and its diff.
import { useEffect, useState } from "preact/hooks";

import { useKeys } from "../base/keys";
import type { ChangedFile, Count, Verdict } from "../base/types";
import { Check, FINDING_TONES, Problem, Waiting } from "../base/widgets";
import type { Choice } from "../diff/choice";
import { FileHeading, FoldedLockfile } from "../diff/FileHeading";
import { ReadOnlyDiff } from "../diff/Files";
import { useDecidedFile } from "./decided";
import { Approvable } from "./Findings";
import { Verdicts } from "./HunkHeading";
import { ReviewDiff } from "./ReviewDiff";
import type { Sitting } from "./sitting";

interface ReviewFileProps {
  sitting: Sitting;
  index: number;
  file: ChangedFile;
  choice: Choice;
  onlyNew: boolean;
  reopen: () => void;
}

/** The one that every piece has. */
export function verdictOf(count: Count | null | undefined): Verdict | undefined {
  const given = (["undecided", "accepted", "rejected"] as const).filter((verdict) => count?.[verdict]);
  return given.length === 1 ? given[0] : undefined;
}

export function ReviewFile({ sitting, index, file, choice, onlyNew, reopen }: ReviewFileProps) {
  const path = `${sitting.held.path}/files/${index}`;
  const [isFolded, setFolded] = useState(file.lockfile);
  const [showsConflict, setShowsConflict] = useState(false);
  const { change, error, reload, decide, view } = useDecidedFile(sitting, index, !isFolded);
  const count = sitting.counts.of[index] ?? change?.count;
  const { begin } = sitting;
  useEffect(() => {
    if (change) begin();
  }, [change, begin]);

  // A new file is one piece, however little of it is new.
  const hasNews = onlyNew && file.status === "A";
  const [showsWhole, setShowsWhole] = useState(false);
  const shown = showsConflict ? "conflict" : hasNews && !showsWhole ? "news" : undefined;
  const thenOn = (act: () => void) => () => {
    if (!change && !isFolded) return;
    act();
    choice.step(1);
  };
  const [accept, reject] = [thenOn(() => decide("accepted")), thenOn(() => decide("rejected"))];
  useKeys({
    a: accept,
    d: reject,
    v: count?.viewed ? () => view(false) : thenOn(() => view(true)),
    // Where no hunk is on offer, its keys are the file's.
    ...((shown === "news" || (isFolded && !shown)) && { y: accept, n: reject }),
    ...(!shown && !change && error && { j: () => choice.step(1), k: () => choice.step(-1, "end") }),
  });
  const body = () => {
    if (shown) {
      const modified = { ...file, status: "M" as const };
      return (
        <ReadOnlyDiff key={shown} path={`${path}/${shown}`} file={modified} choice={choice} reopen={reopen} />
      );
    }
    if (isFolded) return <FoldedLockfile choice={choice} unfold={() => setFolded(false)} />;
    if (!change) return error ? <Problem error={error} retry={reload} /> : <Waiting />;
    return <ReviewDiff {...{ sitting, index, file, change, choice, onlyNew, decide }} />;
  };
  return (
    <div class="file">
      <FileHeading file={file} count={count} choice={choice}>
        {hasNews && (
          <button aria-pressed={showsWhole} onClick={() => setShowsWhole(!showsWhole)}>
            The whole file
          </button>
        )}
        <Check checked={count?.viewed ?? false} set={view}>
          Viewed
        </Check>
        <Verdicts verdict={verdictOf(count)} of="file" decide={decide} />
      </FileHeading>
      {sitting.findingsOf(index).map((finding) => (
        <div class={`banner ${FINDING_TONES[finding.kind]}`}>
          <Approvable finding={finding} sitting={sitting} named={finding.path !== file.path} />
          {finding.kind === "conflict" && (
            <button aria-pressed={showsConflict} onClick={() => setShowsConflict(!showsConflict)}>
              Show the conflict
            </button>
          )}
        </div>
      ))}
      {showsConflict && (
        <p class="notice">Your file as it is now, and as it would be with both sides between markers.</p>
      )}
      {body()}
    </div>
  );
}
