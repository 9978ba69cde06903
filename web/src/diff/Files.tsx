// A comparison that is only looked at: a step, a turn, or two workspaces.
import { useMemo, useState } from "preact/hooks";

import { GONE, hasStatus } from "../base/api";
import { useReading } from "../base/calls";
import { counted } from "../base/text";
import type { ChangedFile, Count, FileChange } from "../base/types";
import { Empty, Problem, Waiting } from "../base/widgets";
import { type Choice, useChoice, useCursor } from "./choice";
import { type ComparisonRequest, type Held, useComparison, useCounts } from "./comparison";
import { Diff } from "./Diff";
import { FileHeading, FoldedLockfile } from "./FileHeading";
import { FileTree } from "./FileTree";
import { findHunks } from "./rows";

export function ReadOnlyDiff(props: { path: string; file: ChangedFile; choice: Choice; reopen: () => void }) {
  const { data, error, reload } = useReading<FileChange>(props.path);
  const hunks = useMemo(() => data && findHunks(data.pieces, new Set()), [data]);
  const { cursor, place } = useCursor(error ? 0 : hunks?.length, props.choice);
  if (error) return <Problem error={error} retry={hasStatus(error, GONE) ? props.reopen : reload} />;
  return data && hunks ? (
    <Diff file={props.file} change={data} hunks={hunks} cursor={cursor} place={place} />
  ) : (
    <Waiting />
  );
}

function File(props: {
  path: string;
  file: ChangedFile;
  count?: Count | null;
  choice: Choice;
  reopen: () => void;
}) {
  const [isFolded, setFolded] = useState(props.file.lockfile);
  return (
    <div class="file">
      <FileHeading file={props.file} count={props.count} choice={props.choice} />
      {isFolded ? (
        <FoldedLockfile choice={props.choice} unfold={() => setFolded(false)} />
      ) : (
        <ReadOnlyDiff {...props} />
      )}
    </div>
  );
}

function Files({ held, nothing, reopen }: { held: Held; nothing: string; reopen: () => void }) {
  const choice = useChoice(held.files);
  const counts = useCounts(held, "");
  const { index = 0 } = choice;
  const file = held.files[index];
  if (!file)
    return (
      <Empty title={nothing}>
        {held.ignored > 0 && <p>But for {counted(held.ignored, "ignored file")}.</p>}
      </Empty>
    );
  return (
    <div class="panes">
      {held.files.length > 1 && <FileTree files={held.files} choice={choice} counts={counts} />}
      <File
        key={index}
        path={`${held.path}/files/${index}`}
        file={file}
        count={counts.of[index]}
        choice={choice}
        reopen={reopen}
      />
    </div>
  );
}

export function ReadOnlyFiles({ request, nothing }: { request: ComparisonRequest; nothing: string }) {
  const { held, error, reopen } = useComparison(request);
  if (error) return <Problem error={error} retry={reopen} />;
  return held ? <Files key={held.id} held={held} nothing={nothing} reopen={reopen} /> : <Waiting />;
}
