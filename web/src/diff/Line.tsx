// One row of a diff's lines, unified or split.
import type { FileChange } from "../base/types";
import { Code } from "./Code";
import type { Colours } from "./colours";
import { type LineRow, textsOf } from "./rows";

/** Before and after. */
export type Texts = readonly [(string | undefined)[], (string | undefined)[]];

/** Where every line ends in CRLF that is no news. Anywhere else the CR shows. */
export function textsToDraw({ before, after }: Pick<FileChange, "before" | "after">): Texts {
  const isCrlf = [before, after].every(
    (side) =>
      side?.spans.every(({ first, texts }) =>
        texts.every((text, i) => text.endsWith("\r") || (!side.ends && first + i === side.lines - 1)),
      ) ?? true,
  );
  const trim = (texts: Texts[0]) => (isCrlf ? texts.map((text) => text?.replace(/\r$/, "")) : texts);
  return [trim(textsOf(before)), trim(textsOf(after))];
}

export interface LineContext {
  change: FileChange;
  texts: Texts;
  colours: Colours[];
  isSplit: boolean;
  /** The number of a new line was clicked; it counts from 1. */
  pick?: (line: number, extend: boolean) => void;
  isPicked?: (line: number) => boolean;
}

function Gutter({ line, context }: { line: number | undefined; context?: LineContext }) {
  const pick = context?.pick;
  if (line === undefined || !pick) return <span class="number">{line === undefined ? "" : line + 1}</span>;
  return (
    <button
      class={context.isPicked?.(line + 1) ? "number picked" : "number"}
      tabIndex={-1}
      aria-label={`Comment on line ${line + 1}`}
      onClick={(event) => pick(line + 1, event.shiftKey)}
    >
      {line + 1}
    </button>
  );
}

function Cell({ row, isNew, context }: { row: LineRow; isNew: boolean; context: LineContext }) {
  const { change, texts, colours } = context;
  const [line, opposite] = isNew ? [row.new, row.old] : [row.old, row.new];
  if (line === undefined) return <span class="code void" />;
  const side = isNew ? change.after : change.before;
  const partner = row.hunk === undefined ? undefined : (row.partner ?? opposite);
  const text = texts[isNew ? 1 : 0][line] ?? "";
  const isConflict = /^(<{7}|={7}|>{7}|\|{7})( |$)/.test(text);
  const kind = row.hunk === undefined ? "same" : isNew ? "added" : "removed";
  return (
    <span class={`code ${kind}${isConflict && kind === "added" ? " marker" : ""}`}>
      {kind !== "same" && <span class="aside">{kind} </span>}
      <Code
        text={text}
        colours={colours[isNew ? 1 : 0]?.[line]}
        other={partner === undefined ? undefined : texts[isNew ? 0 : 1][partner]}
        isNew={isNew}
      />
      {side && !side.ends && line === side.lines - 1 && <span class="unseen">no line end</span>}
    </span>
  );
}

export function Line({ row, context, look }: { row: LineRow; context: LineContext; look: string }) {
  return (
    <div class={`line ${context.isSplit ? "split" : "unified"} ${look}`}>
      <Gutter line={row.old} />
      {context.isSplit && <Cell row={row} isNew={false} context={context} />}
      <Gutter line={row.new} context={context} />
      <Cell row={row} isNew={context.isSplit || row.new !== undefined} context={context} />
    </div>
  );
}
