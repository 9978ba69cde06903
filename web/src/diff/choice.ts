// Which file is shown. The address names it by its path, which holds from one instant to the next.
import { useMemo, useRef, useState } from "preact/hooks";

import { go, useAddress, withQuery } from "../base/address";
import { useKeys } from "../base/keys";
import type { ChangedFile } from "../base/types";
import type { Cursor } from "./Diff";

/** Where the keys have come into a file. */
export type Entrance = "start" | "end";

export interface Choice {
  /** The indexes of the files on offer. */
  among: number[];
  index: number | undefined;
  entrance: Entrance | undefined;
  hrefOf: (index: number) => string;
  choose: (index: number) => void;
  /** Stays where there is no such neighbour. */
  step: (by: 1 | -1, entrance?: Entrance) => void;
}

export function useChoice(files: ChangedFile[], onlyNew = false): Choice {
  const { query } = useAddress();
  const among = useMemo(
    () => files.flatMap((file, i) => (file.new || !onlyNew ? [i] : [])),
    [files, onlyNew],
  );
  // Two paths can be shown alike, as when a secret in them is redacted.
  const namesakes = (path?: string | null) => among.filter((i) => files[i]?.path === path);
  const index = namesakes(query.get("file"))[Number(query.get("nth"))] ?? among[0];
  const hrefOf = (i: number) => {
    const nth = namesakes(files[i]?.path).indexOf(i);
    return withQuery({ file: files[i]?.path ?? null, nth: nth > 0 ? String(nth) : null });
  };
  const entered = useRef<{ index?: number; entrance?: Entrance }>({});
  const step = (by: 1 | -1, entrance: Entrance = "start") => {
    const next = among[among.indexOf(index ?? 0) + by];
    if (next === undefined) return;
    entered.current = { index: next, entrance };
    go(hrefOf(next));
  };
  useKeys({ "]": () => step(1), "[": () => step(-1) });
  const entrance = entered.current.index === index ? entered.current.entrance : undefined;
  return { among, index, entrance, hrefOf, choose: (i) => go(hrefOf(i)), step };
}

/** The cursor among `count` hunks, or before they have come. Past either end it leaves the file. */
export function useCursor(count: number | undefined, choice: Choice) {
  const [placed, setPlaced] = useState<Cursor>();
  const last = Math.max((count ?? 0) - 1, 0);
  const { entrance } = choice;
  const initial = useMemo(
    () => ({ index: entrance === "end" ? last : 0, moves: !!entrance }),
    [entrance, last],
  );
  const cursor = placed && placed.index <= last ? placed : initial;
  const move = (by: 1 | -1) => {
    const index = cursor.index + by;
    if (count === undefined) return;
    if (index < 0 || index > last) choice.step(by, by < 0 ? "end" : "start");
    else setPlaced({ index, moves: true });
  };
  useKeys({ j: () => move(1), k: () => move(-1) });
  return { cursor, move, place: (index: number) => setPlaced({ index, moves: false }) };
}
