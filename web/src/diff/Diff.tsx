// One file's diff. Only the rows near the visible ones are in the page.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { useKeys } from "../base/keys";
import { useVirtual, VirtualRows } from "../base/virtual";
import { layout, Store, useStore } from "../base/store";
import { counted, Path, plain, size } from "../base/text";
import type { ChangedFile, FileChange, Side } from "../base/types";
import { useColours } from "./colours";
import { Line, type LineContext, textsToDraw } from "./Line";
import { hasLines, type Hunk, makeRows, newRange, type Range, type Row } from "./rows";

const OPENED_AT_ONCE = 20;
/** For so long after a key has moved the cursor, scrolling is that key's doing. */
const MOVE_MS = 400;
const NO_LINES: ReadonlySet<number> = new Set();
const NEVER = () => false;

const narrowness = matchMedia("(max-width: 800px)");
const narrow = new Store(narrowness.matches);
narrowness.addEventListener("change", () => narrow.set(narrowness.matches));

/** The hunk that the keys act on. A new object brings it into view, if it `moves`. */
export interface Cursor {
  index: number;
  moves: boolean;
}

interface DiffProps extends Pick<LineContext, "pick" | "isPicked"> {
  file: ChangedFile;
  change: FileChange;
  hunks: Hunk[];
  cursor: Cursor;
  place: (index: number) => void;
  top?: ComponentChildren;
  /** What a hunk's heading has besides its place. */
  heading?: (hunk: Hunk, index: number) => ComponentChildren;
  isFolded?: (hunk: Hunk) => boolean;
  noted?: ReadonlySet<number>;
  notes?: (line: number) => ComponentChildren;
  /** A noted line to bring into view, or -1 for the top. */
  noteInView?: number;
}

function Picture({ side, name }: { side: Side | null; name: string }) {
  const [shape, setShape] = useState("");
  if (!side) return null;
  const measure = ({ naturalWidth, naturalHeight }: HTMLImageElement) =>
    setShape(`, ${naturalWidth} × ${naturalHeight}`);
  return (
    <figure>
      <figcaption>
        {name}: {size(side.size)}
        {shape}
      </figcaption>
      {side.image && (
        <img
          src={side.image}
          alt={name}
          onLoad={(event) => measure(event.currentTarget)}
          onError={() => setShape(", which is no image that this browser can draw")}
        />
      )}
    </figure>
  );
}

function Top({ change }: { change: FileChange }) {
  const { before, after, binary, too_large, redacted } = change;
  const isImage = Boolean(before?.image ?? after?.image);
  return (
    <>
      {redacted && (
        <p class="notice bad">This file holds the real value of a secret, shown as [redacted]. Rotate it.</p>
      )}
      {too_large && (
        <p class="notice">
          This change is too large to show here. Read it with <code>wsfs diff</code>.
        </p>
      )}
      {binary && !isImage && <p class="notice">A binary file.</p>}
      {(isImage || binary || too_large) && (
        <div class="pictures">
          <Picture side={before} name="Before" />
          <Picture side={after} name="After" />
        </div>
      )}
    </>
  );
}

function Place({ file, hunk }: { file: ChangedFile; hunk: Hunk }) {
  const [first, end] = newRange(hunk);
  switch (hunk.pieces[0].kind) {
    case "rename":
      return (
        <>
          Renamed from <Path>{file.from ?? ""}</Path>
        </>
      );
    case "mode":
      return <>{file.new_mode === "100755" ? "Made executable" : "No longer executable"}</>;
    case "whole":
      return (
        <>
          {{ A: "New file", D: "Deleted", T: "Another type", M: "The whole file", R: "Renamed" }[file.status]}
        </>
      );
    case "lines":
      return <>{end > first + 1 ? `Lines ${first + 1}–${end}` : `Line ${first + 1}`}</>;
  }
}

function Gap({ range, open }: { range: Range; open?: (range: Range) => void }) {
  const [first, end] = range;
  const lines = counted(end - first, "unchanged line");
  if (!open) return <div class="gap">{lines}</div>;
  return (
    <div class="gap">
      <button class="small" onClick={() => open(range)}>
        Show {lines}
      </button>
      {end - first > OPENED_AT_ONCE && (
        <>
          <button class="small" onClick={() => open([first, first + OPENED_AT_ONCE])}>
            The first {OPENED_AT_ONCE}
          </button>
          <button class="small" onClick={() => open([end - OPENED_AT_ONCE, end])}>
            The last {OPENED_AT_ONCE}
          </button>
        </>
      )}
    </div>
  );
}

export function Diff(props: DiffProps) {
  const { file, change, hunks, cursor, noted = NO_LINES, isFolded = NEVER, noteInView } = props;
  const { before, after } = change;
  const [opened, setOpened] = useState<Range[]>([]);
  const isNarrow = useStore(narrow);
  const isSplit = useStore(layout) === "split" && !isNarrow && Boolean(before && after);
  const texts = useMemo(() => textsToDraw({ before, after }), [before, after]);
  const colours = useColours(file.path, before, after);
  const rows = useMemo(
    () => makeRows(change, { hunks, isSplit, opened, noted, isFolded }),
    [change, hunks, isSplit, opened, noted, isFolded],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtual(rows, scroller, (row) =>
    row?.kind === "line" ? 20 : row?.kind === "top" ? 0 : 36,
  );
  const isWhole = after?.spans[0]?.texts.length === after?.lines;
  const open = isWhole ? (range: Range) => setOpened([...opened, range]) : undefined;
  useKeys({ e: () => open?.([0, after?.lines ?? 0]) });

  const shown = useRef<{ cursor?: Cursor; note?: number; focus?: boolean; moved?: number }>({});
  useLayoutEffect(() => {
    if (shown.current.cursor !== cursor && cursor.moves) {
      const at = rows.findIndex((row) => row.kind === "hunk" && row.index === cursor.index);
      list.scrollToIndex(cursor.index ? at : 0, { align: "start" });
      Object.assign(shown.current, { focus: true, moved: performance.now() });
    }
    if (shown.current.note !== noteInView && noteInView !== undefined)
      list.scrollToIndex(
        Math.max(
          rows.findIndex((row) => row.kind === "notes" && row.line === noteInView),
          0,
        ),
      );
    Object.assign(shown.current, { cursor, note: noteInView });
    // So that a screen reader says where the keys have led.
    const heading = scroller.current?.querySelector<HTMLElement>(".hunk.current");
    if (heading && shown.current.focus) {
      heading.focus({ preventScroll: true });
      shown.current.focus = false;
    }
  });

  // The keys act on a hunk that can be seen, so the cursor follows the person's scrolling.
  const { startIndex = 0, endIndex = 0 } = list.range ?? {};
  const visible = rows
    .slice(startIndex, endIndex + 1)
    .flatMap((row) => (row.kind === "hunk" ? row.index : row.kind === "line" ? (row.hunk ?? []) : []));
  useLayoutEffect(() => {
    const isSettled = performance.now() - (shown.current.moved ?? 0) > MOVE_MS;
    if (isSettled && list.isScrolling && visible[0] !== undefined && !visible.includes(cursor.index))
      props.place(visible[0]);
  });

  const context = { change, texts, colours, isSplit, pick: props.pick, isPicked: props.isPicked };
  const look = (index?: number) =>
    index === undefined
      ? ""
      : `${hunks[index]?.pieces[0].verdict ?? ""} ${index === cursor.index ? "current" : ""}`;
  const show = (row: Row) => {
    switch (row.kind) {
      case "top":
        return (
          <>
            {props.top}
            <Top change={change} />
            {!change.binary &&
              !before?.size &&
              !after?.size &&
              hunks.some(({ pieces }) => hasLines(pieces[0])) && <p class="notice">An empty file.</p>}
          </>
        );
      case "line":
        return <Line row={row} context={context} look={look(row.hunk)} />;
      case "gap":
        return <Gap range={row.range} open={open} />;
      case "notes":
        return props.notes?.(row.line);
      case "hunk":
        return (
          <div
            class={`hunk ${look(row.index)}`}
            role="group"
            aria-label={`Hunk ${row.index + 1} of ${hunks.length}`}
            tabIndex={-1}
          >
            <b>
              <Place file={file} hunk={row.hunk} />
            </b>
            {props.heading?.(row.hunk, row.index)}
          </div>
        );
    }
  };
  const digits = String(Math.max(before?.lines ?? 0, after?.lines ?? 0)).length;
  return (
    <div
      class="diff"
      ref={scroller}
      role="region"
      aria-label={plain(`Changes to ${file.path}`)}
      tabIndex={0}
      style={{ "--digits": Math.max(digits, 3) }}
    >
      <VirtualRows list={list} rows={rows} show={show} />
    </div>
  );
}
