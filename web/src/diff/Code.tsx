// The text of one line: its syntax colours, and the words in which it differs from another.
import { diffArrays } from "diff";
import { useMemo, useState } from "preact/hooks";

import { counted, revealed } from "../base/text";
import type { Colours } from "./colours";
import type { Range } from "./rows";

/** A longer line is drawn a part at a time. */
const PART = 4000;
const EDITS_MAX = 60;
/** Lines that share less than this are simply different. */
const ALIKE = 0.4;

/** Each such word stands alone, or it would turn the code around it. */
const RIGHT_TO_LEFT = /([\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC\u{10800}-\u{10FFF}\u{1E800}-\u{1EFFF}]+)/u;

const wordsOf = (text: string) => text.match(/[\p{L}\p{N}\p{M}_]+|\s+|./gsu) ?? [];

/** The parts of `text` that `other` lacks. */
function changedWords(text: string, other: string | undefined, isNew: boolean): Range[] {
  if (other === undefined || text.length + other.length > PART) return [];
  const [before, after] = isNew ? [other, text] : [text, other];
  const ranges: Range[] = [];
  let at = 0;
  let shared = 0;
  for (const part of diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: EDITS_MAX }) ?? []) {
    const words = part.value.join("");
    if (isNew ? part.removed : part.added) continue;
    if (part.added || part.removed) ranges.push([at, at + words.length]);
    else shared += words.trim().length;
    at += words.length;
  }
  return shared >= ALIKE * Math.min(text.trim().length, other.trim().length) ? ranges : [];
}

function runsOf(text: string, colours: Colours[number], words: Range[]): [string, string][] {
  const runs: [string, string][] = [];
  for (let at = 0, colour = 0, colourStart = 0, word = 0; at < text.length;) {
    const [length, kind] = colours[colour] ?? [Infinity, ""];
    const [first, last] = words[word] ?? [Infinity, Infinity];
    const end = Math.min(colourStart + length, at < first ? first : last, text.length);
    runs.push([text.slice(at, end), at < first ? kind : `${kind} word`]);
    at = end;
    if (at === colourStart + length) [colour, colourStart] = [colour + 1, at];
    if (at === last) word++;
  }
  return runs;
}

interface CodeProps {
  text: string;
  colours?: Colours[number];
  other?: string;
  isNew: boolean;
}

export function Code({ text, colours, other, isNew }: CodeProps) {
  const [shown, setShown] = useState(PART);
  const drawn = useMemo(
    () =>
      runsOf(text.slice(0, shown), colours ?? [], changedWords(text, other, isNew)).map(([part, kind]) => (
        <span class={kind || undefined}>
          {part
            .split(RIGHT_TO_LEFT)
            .map((words, i) => (i % 2 ? <bdi>{revealed(words)}</bdi> : revealed(words)))}
        </span>
      )),
    [text, shown, colours, other, isNew],
  );
  return (
    <>
      {drawn}
      {text.length > shown && (
        <button class="small" onClick={() => setShown(2 * shown)}>
          {counted(text.length - shown, "more character")}
        </button>
      )}
    </>
  );
}
