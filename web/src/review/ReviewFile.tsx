// One file of a review: what a merge would say of it, the decision about all of it, and its diff.
import { useEffect, useMemo, useState } from "preact/hooks";

import { useKeys, useReading } from "../base/hooks";
import type { ChangedFile, Count, FileChange, Verdict } from "../base/types";
import { Check, FINDING_TONES, Problem, Waiting } from "../base/widgets";
import type { Choice } from "../diff/choice";
import { FileHeading, FoldedLockfile } from "../diff/FileHeading";
import { ReadOnlyDiff } from "../diff/Files";
import type { Hunk } from "../diff/rows";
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

interface Decision {
  first: number;
  last: number;
  verdict: Verdict;
}

/** The one that every piece has. */
export function verdictOf(count: Count | null | undefined): Verdict | undefined {
  const given = (["undecided", "accepted", "rejected"] as const).filter((verdict) => count?.[verdict]);
  return given.length === 1 ? given[0] : undefined;
}

/** The file as it was read, with the decisions that the server has taken since. */
function withDecisions(change: FileChange, decisions: Decision[]): FileChange {
  const pieces = change.pieces.slice();
  for (const { first, last, verdict } of decisions)
    pieces.slice(first, last + 1).forEach((piece, i) => {
      if (piece.verdict !== verdict) pieces[first + i] = { ...piece, verdict, edit: null };
    });
  return { ...change, pieces };
}

export function ReviewFile({ sitting, index, file, choice, onlyNew, reopen }: ReviewFileProps) {
  const path = `${sitting.held.path}/files/${index}`;
  const [isFolded, setFolded] = useState(file.lockfile);
  const [showsConflict, setShowsConflict] = useState(false);
  const [decided, setDecided] = useState({ version: sitting.version, decisions: [] as Decision[] });
  const { data, error, reload } = useReading<FileChange & { count: Count }>(isFolded ? null : path, {
    version: sitting.version,
  });
  const decisions = decided.version === sitting.version ? decided.decisions : undefined;
  const change = useMemo(() => data && withDecisions(data, decisions ?? []), [data, decisions]);
  const count = sitting.counts.of[index] ?? data?.count;
  const { begin } = sitting;
  useEffect(() => {
    if (data) begin();
  }, [data, begin]);

  const decide = (verdict: Verdict, hunk?: Hunk) =>
    sitting.action.run(async () => {
      const { version } = sitting;
      const decision = { first: hunk?.first ?? 0, last: hunk?.last ?? Number.MAX_SAFE_INTEGER, verdict };
      await sitting.change("decide", { file: index, ...decision });
      setDecided((last) => ({
        version,
        decisions: [...(last.version === version ? last.decisions : []), decision],
      }));
    });
  const view = (viewed: boolean) =>
    sitting.action.run(() => sitting.change("viewed", { file: index, viewed }));
  const thenOn = (act: () => void) => () => {
    act();
    choice.step(1);
  };
  useKeys({
    a: thenOn(() => decide("accepted")),
    d: thenOn(() => decide("rejected")),
    v: count?.viewed ? () => view(false) : thenOn(() => view(true)),
  });

  // A new file is one piece, however little of it is new.
  const hasNews = onlyNew && file.status === "A";
  const [showsWhole, setShowsWhole] = useState(false);
  const shown = showsConflict ? "conflict" : hasNews && !showsWhole ? "news" : undefined;
  const body = () => {
    if (shown) {
      const modified = { ...file, status: "M" as const };
      return (
        <ReadOnlyDiff key={shown} path={`${path}/${shown}`} file={modified} choice={choice} reopen={reopen} />
      );
    }
    if (isFolded) return <FoldedLockfile unfold={() => setFolded(false)} />;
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
