// From a file's pieces to the rows that are drawn. Lines count from 0.
import type { FileChange, Piece, Side } from "../base/types";

const CONTEXT = 3;

/** The pieces from `first` to `last`, which one decision covers. */
export interface Hunk {
  first: number;
  last: number;
  pieces: [Piece, ...Piece[]];
}

/** From the first up to the second, in the new text. */
export type Range = readonly [number, number];

export interface LineRow {
  kind: "line";
  key: string;
  old?: number;
  new?: number;
  /** Its index, if the line is a change. */
  hunk?: number;
  /** In a unified diff: the line on the other side that this one's words are compared with. */
  partner?: number;
}

export type Row =
  | LineRow
  | { kind: "top"; key: string }
  | { kind: "hunk"; key: string; hunk: Hunk; index: number; isFolded: boolean }
  | { kind: "gap"; key: string; range: Range }
  | { kind: "notes"; key: string; line: number };

export const hasLines = ({ kind }: Piece): boolean => kind === "lines" || kind === "whole";

/** Neighbours that stand alike go together, but at the indexes in `cuts`. */
export function findHunks(pieces: Piece[], cuts: ReadonlySet<number>): Hunk[] {
  const hunks: Hunk[] = [];
  pieces.forEach((piece, i) => {
    const before = pieces[i - 1];
    const hunk = hunks.at(-1);
    const isNear = before?.kind === "lines" && piece.old_first - before.old_end <= 2 * CONTEXT;
    if (hunk && isNear && !cuts.has(i) && before.verdict === piece.verdict && before.seen === piece.seen) {
      hunk.pieces.push(piece);
      hunk.last = i;
    } else {
      hunks.push({ first: i, last: i, pieces: [piece] });
    }
  });
  return hunks;
}

export function newRange({ pieces }: Hunk): Range {
  return [pieces[0].new_first, (pieces.at(-1) ?? pieces[0]).new_end];
}

/** With holes, where the server has sent only what is near a change. */
export function textsOf(side: Side | null): (string | undefined)[] {
  const texts: string[] = [];
  for (const span of side?.spans ?? []) span.texts.forEach((text, i) => (texts[span.first + i] = text));
  return texts;
}

export interface Drawing {
  hunks: Hunk[];
  isSplit: boolean;
  /** Unchanged lines to show besides the context. */
  opened: Range[];
  /** The lines that have something under them. */
  noted: ReadonlySet<number>;
  isFolded: (hunk: Hunk) => boolean;
}

class Builder {
  readonly rows: Row[] = [{ kind: "top", key: "top" }];
  private readonly shown: Range[];
  private nextShown = 0;
  /** The next line of the new text, and how far the old one's numbers are from it. */
  private line = 0;
  private shift = 0;

  constructor(private readonly drawing: Drawing) {
    const around = ([first, end]: Range): Range => [first - CONTEXT, end + CONTEXT];
    const unfolded = drawing.hunks.filter((hunk) => hasLines(hunk.pieces[0]) && !drawing.isFolded(hunk));
    this.shown = [
      ...unfolded.map((hunk) => around(newRange(hunk))),
      ...[...drawing.noted].map((line) => around([line, line + 1])),
      ...drawing.opened,
    ].sort((a, b) => a[0] - b[0]);
  }

  private addLine(row: Omit<LineRow, "kind" | "key">): void {
    this.rows.push({ kind: "line", key: `${row.old ?? ""}:${row.new ?? ""}`, ...row });
    if (row.new !== undefined && this.drawing.noted.has(row.new))
      this.rows.push({ kind: "notes", key: `notes ${row.new}`, line: row.new });
  }

  addUnchanged(end: number): void {
    while (this.line < end) {
      const [first, last] = this.shown[this.nextShown] ?? [end, end];
      if (last <= this.line) {
        this.nextShown++;
      } else if (first <= this.line) {
        this.addLine({ old: this.line + this.shift, new: this.line++ });
      } else {
        const range: Range = [this.line, (this.line = Math.min(first, end))];
        this.rows.push({ kind: "gap", key: `gap ${range[0]}`, range });
      }
    }
  }

  private addPiece(piece: Piece, hunk: number): void {
    const removed = piece.old_end - piece.old_first;
    const added = piece.new_end - piece.new_first;
    const old = (i: number) => (i < removed ? piece.old_first + i : undefined);
    const now = (i: number) => (i < added ? piece.new_first + i : undefined);
    this.addUnchanged(piece.new_first);
    if (this.drawing.isSplit) {
      for (let i = 0; i < Math.max(removed, added); i++) this.addLine({ old: old(i), new: now(i), hunk });
    } else {
      for (let i = 0; i < removed; i++) this.addLine({ old: old(i), partner: now(i), hunk });
      for (let i = 0; i < added; i++) this.addLine({ new: now(i), partner: old(i), hunk });
    }
    this.pass(piece);
  }

  private pass(piece: Piece): void {
    this.line = piece.new_end;
    this.shift = piece.old_end - piece.new_end;
  }

  addHunk(hunk: Hunk, index: number): void {
    const [first] = newRange(hunk);
    const isFolded = this.drawing.isFolded(hunk);
    // Two hunks that are near share the lines between them.
    const above = Math.min(CONTEXT, this.line ? Math.ceil((first - this.line) / 2) : CONTEXT);
    this.addUnchanged(isFolded ? first : first - above);
    this.rows.push({ kind: "hunk", key: `hunk ${hunk.first}`, hunk, index, isFolded });
    for (const piece of hunk.pieces.filter(hasLines))
      if (isFolded) this.pass(piece);
      else this.addPiece(piece, index);
  }
}

export function makeRows(change: FileChange, drawing: Drawing): Row[] {
  const builder = new Builder(drawing);
  drawing.hunks.forEach((hunk, index) => builder.addHunk(hunk, index));
  if (!change.too_large) builder.addUnchanged(change.after?.lines ?? 0);
  return builder.rows;
}
