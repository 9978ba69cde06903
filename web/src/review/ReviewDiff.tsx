// A file's diff in a review: its hunks to decide, and its comments in place.
import { useCallback, useMemo, useState } from "preact/hooks";

import { useKeys } from "../base/keys";
import type { ChangedFile, FileChange, Remark, Verdict } from "../base/types";
import { Badge } from "../base/widgets";
import { type Choice, useCursor } from "../diff/choice";
import { Diff } from "../diff/Diff";
import { findHunks, hasLines, type Hunk, newRange } from "../diff/rows";
import { Authors, Edit, HunkButtons } from "./HunkHeading";
import { Composer, focusComposer, Thread } from "./Remarks";
import type { Sitting } from "./sitting";

/** The lines of a comment that is being written, from 1; 0 for the file. It stands under `anchor`. */
interface Writing {
  anchor: number;
  line: number;
  end: number;
}

interface ReviewDiffProps {
  sitting: Sitting;
  index: number;
  file: ChangedFile;
  change: FileChange;
  choice: Choice;
  onlyNew: boolean;
  decide: (verdict: Verdict, hunk?: Hunk) => void;
}

function LineFields({ writing, set }: { writing: Writing; set: (writing: Writing) => void }) {
  const field = (label: string, member: "line" | "end") => (
    <label>
      {label}{" "}
      <input
        type="number"
        min={1}
        value={writing[member]}
        onChange={(event) => set({ ...writing, [member]: event.currentTarget.valueAsNumber || 1 })}
      />
    </label>
  );
  return (
    <div class="bar quiet">
      {field("From line", "line")}
      {field("to line", "end")}
    </div>
  );
}

export function ReviewDiff({ sitting, index, file, change, choice, onlyNew, decide }: ReviewDiffProps) {
  const [cuts, setCuts] = useState<ReadonlySet<number>>(new Set());
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());
  const [writing, setWriting] = useState<Writing>();
  const hunks = useMemo(() => findHunks(change.pieces, cuts), [change.pieces, cuts]);
  const { cursor, move, place } = useCursor(hunks.length, choice);
  const lines = change.after?.spans.length ? change.after.lines : 0;
  const remarks = useMemo(
    () => (sitting.remarks.data ?? []).filter((remark) => remark.file === index && !remark.resolved),
    [sitting.remarks.data, index],
  );
  // A comment stands under its last line, if that has come; or else at the top, which is line 0.
  const anchorOf = useCallback(
    ({ end_line }: Pick<Remark, "end_line">) =>
      end_line &&
      change.after?.spans.some(({ first, texts }) => end_line > first && end_line <= first + texts.length)
        ? end_line
        : 0,
    [change.after],
  );
  const anchor = writing?.anchor;
  const noted = useMemo(
    () => new Set([...remarks.map(anchorOf), anchor ?? 0].filter(Boolean).map((line) => line - 1)),
    [remarks, anchorOf, anchor],
  );
  const isFolded = useCallback(
    (hunk: Hunk) => {
      const [first, end] = newRange(hunk);
      const isNoted = [...noted].some((line) => line >= first && line < end);
      return onlyNew && Boolean(hunk.pieces[0].seen) && !unfolded.has(hunk.first) && !isNoted;
    },
    [onlyNew, unfolded, noted],
  );

  const write = (line: number, end: number) => {
    focusComposer();
    setWriting({ anchor: anchorOf({ end_line: end }), line, end });
  };
  const comment = (hunk?: Hunk) => {
    const [first, end] = hunk?.pieces[0].kind === "lines" ? newRange(hunk) : [-1, 0];
    const line = Math.min(first + 1, lines);
    write(line, Math.max(line, end));
  };
  const cut = (at: number[]) => setCuts((last) => new Set([...last, ...at]));
  // A hunk keeps its bounds, however its neighbours are decided.
  const decideHunk = (hunk: Hunk | undefined, verdict: Verdict) => {
    cut(hunks.map(({ first }) => first));
    decide(verdict, hunk);
  };
  const canSplit = ({ pieces }: Hunk) =>
    pieces.length > 1 && !pieces.some(({ edit }) => typeof edit === "string");
  const split = (hunk: Hunk) => cut(hunk.pieces.map((_, i) => hunk.first + i));
  const current = hunks[cursor.index];
  const decideAndMove = (verdict: Verdict) => () => {
    decideHunk(current, verdict);
    move(1);
  };
  useKeys({
    y: decideAndMove("accepted"),
    n: decideAndMove("rejected"),
    u: () => decideHunk(current, "undecided"),
    s: () => current && canSplit(current) && split(current),
    c: () => comment(current),
  });

  const notes = (at: number) => (
    <div class="notes">
      {remarks
        .filter((remark) => anchorOf(remark) === at)
        .map((remark) => (
          <Thread key={remark.id} remark={remark} sitting={sitting} />
        ))}
      {writing?.anchor === at && (
        <div class="thread">
          {writing.line > 0 && <LineFields writing={writing} set={setWriting} />}
          <Composer
            draft={`${sitting.workspace} ${file.path}`}
            label="Your comment for the agent"
            verb="Add comment"
            save={(text) =>
              sitting.held
                .call("comments", { file: index, line: writing.line, end_line: writing.end, text })
                .then(sitting.remarks.reload)
            }
            close={() => setWriting(undefined)}
          />
        </div>
      )}
    </div>
  );
  const heading = (hunk: Hunk, at: number) => (
    <>
      {sitting.held.was_reviewed && !hunk.pieces[0].seen && <Badge tone="info">new</Badge>}
      {isFolded(hunk) && hasLines(hunk.pieces[0]) && (
        <button class="small" onClick={() => setUnfolded(new Set([...unfolded, hunk.first]))}>
          Seen before: show
        </button>
      )}
      <Authors hunk={hunk} all={change.steps ?? []} workspace={sitting.workspace} />
      <HunkButtons
        number={at + 1}
        verdict={hunk.pieces[0].verdict}
        touch={() => place(at)}
        split={canSplit(hunk) ? () => split(hunk) : undefined}
        comment={() => comment(hunk)}
        decide={(verdict) => decideHunk(hunk, verdict)}
      />
      <Edit hunk={hunk} />
    </>
  );
  return (
    <Diff
      file={file}
      change={change}
      hunks={hunks}
      cursor={cursor}
      place={place}
      top={notes(0)}
      heading={heading}
      isFolded={isFolded}
      noted={noted}
      notes={(line) => notes(line + 1)}
      noteInView={anchor === undefined ? undefined : anchor - 1}
      pick={(line, extend) => {
        const from = extend && writing?.line ? writing.line : line;
        write(Math.min(from, line), Math.max(from, line));
      }}
      isPicked={(line) => writing !== undefined && line >= writing.line && line <= writing.end}
    />
  );
}
