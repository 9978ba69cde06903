// Who wrote a hunk, and the buttons that decide it.
import { Link } from "../base/address";
import { plain, Text } from "../base/text";
import type { Author, Verdict } from "../base/types";
import { Badge } from "../base/widgets";
import type { Hunk } from "../diff/rows";

const AUTHORS_MAX = 3;

interface VerdictsProps {
  verdict: Verdict | undefined;
  /** "hunk 2" or "file" */
  of: string;
  decide: (verdict: Verdict) => void;
}

/** Pressing the one that holds takes it back. */
export function Verdicts({ verdict, of, decide }: VerdictsProps) {
  const button = (own: Verdict, verb: string) => (
    <button
      class={own}
      aria-pressed={verdict === own}
      aria-label={`${verb} ${of}`}
      onClick={() => decide(verdict === own ? "undecided" : own)}
    >
      {of === "file" ? `${verb} file` : verb}
    </button>
  );
  return (
    <span class="pair">
      {button("accepted", "Accept")}
      {button("rejected", "Reject")}
    </span>
  );
}

export function Authors({ hunk, all, workspace }: { hunk: Hunk; all: Author[]; workspace: string }) {
  const steps = new Set(hunk.pieces.flatMap((piece) => piece.steps ?? []));
  const authors = all.filter(({ step }) => steps.has(step)).reverse();
  const named = authors.slice(0, AUTHORS_MAX);
  return (
    <ul class="authors">
      {named.map(({ step, title, turn, prompt }, i) => (
        <li>
          <Link href={`/w/${workspace}/timeline?step=${step}`}>step {step}</Link>
          <code title={plain(title)}>
            <Text>{title}</Text>
          </code>
          {prompt !== null && named[i - 1]?.turn !== turn && (
            <q title={plain(prompt)}>
              <Text>{prompt}</Text>
            </q>
          )}
        </li>
      ))}
      {authors.length > named.length && <li>and {authors.length - named.length} earlier</li>}
      {!authors.length && <li>from no step in this workspace's log</li>}
    </ul>
  );
}

/** What `e` in a terminal's review has made of the hunk. */
export function Edit({ hunk }: { hunk: Hunk }) {
  const edits = hunk.pieces.flatMap(({ edit }) => edit ?? []);
  if (!edits.length) return null;
  return (
    <div class="edit">
      <Badge tone="info">edited in a terminal</Badge> This is merged in its place:
      <pre class="quote">
        <Text>{edits.join("…\n")}</Text>
      </pre>
    </div>
  );
}

interface HunkButtonsProps extends Omit<VerdictsProps, "of"> {
  number: number;
  /** One of them is used. */
  touch: () => void;
  split: (() => void) | undefined;
  comment: () => void;
}

export function HunkButtons({ number, touch, split, comment, ...verdicts }: HunkButtonsProps) {
  return (
    <span class="buttons" onClick={touch}>
      {split && (
        <button aria-label={`Split hunk ${number}`} onClick={split}>
          Split
        </button>
      )}
      <button aria-label={`Comment on hunk ${number}`} onClick={comment}>
        Comment
      </button>
      <Verdicts of={`hunk ${number}`} {...verdicts} />
    </span>
  );
}
