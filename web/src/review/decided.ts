// One file of a review, with its decisions as the server last gave them.
import { useLayoutEffect, useState } from "preact/hooks";

import { asError } from "../base/calls";
import type { Count, FileChange, Verdict } from "../base/types";
import type { Hunk } from "../diff/rows";
import type { Sitting } from "./sitting";

type Counted = FileChange & { count: Count };

export function useDecidedFile(sitting: Sitting, index: number, isWanted: boolean) {
  const { held, version } = sitting;
  const [change, setChange] = useState<Counted>();
  const [error, setError] = useState<Error>();
  const [round, setRound] = useState(0);
  useLayoutEffect(() => {
    if (!isWanted) return;
    setError(undefined);
    held.read<Counted>(`files/${index}`).then(
      // The texts are those of one instant, and need not be drawn again.
      (read) => setChange((last) => (last ? { ...read, before: last.before, after: last.after } : read)),
      (thrown: unknown) => setError(asError(thrown)),
    );
  }, [held, index, isWanted, version, round]);

  const send = (name: string, body: object) =>
    sitting.action.run(async () => {
      const { count, verdicts } = await held.call<{ count: Count; verdicts: Verdict[] }>(name, {
        file: index,
        ...body,
      });
      sitting.counts.set(index, count);
      setChange(
        (last) =>
          last && {
            ...last,
            pieces: last.pieces.map((piece, i) =>
              piece.verdict === verdicts[i] ? piece : { ...piece, verdict: verdicts[i], edit: null },
            ),
          },
      );
    });
  return {
    change,
    error,
    reload: () => setRound(round + 1),
    decide: (verdict: Verdict, hunk?: Hunk) =>
      send("decide", { verdict, first: hunk?.first, last: hunk?.last }),
    view: (viewed: boolean) => send("viewed", { viewed }),
  };
}
