import { shortcuts, useStore } from "./base/store";
import { Check, Dialog } from "./base/widgets";

const KEYS = [
  ["j k", "The next or the previous hunk, across files"],
  ["] [", "The next or the previous file"],
  ["y n u", "Accept the hunk, reject it, or leave it undecided"],
  ["a d", "Accept or reject the whole file"],
  ["s", "Split the hunk"],
  ["c", "Comment on the hunk's lines; Ctrl-Enter saves"],
  ["v", "Mark the file as viewed, and go on"],
  ["m", "Merge, or make a branch"],
  ["e", "Show the whole file"],
  ["t", "Unified or split diffs"],
  ["/", "Find a file"],
  ["J K", "The earlier or the later step of the timeline"],
  ["1 2 3", "The screens, as at the top"],
  ["o", "The overview"],
] as const;

export function Help({ close }: { close: () => void }) {
  return (
    <Dialog title="Keys" close={close}>
      <dl class="keys">
        {KEYS.map(([keys, meaning]) => (
          <>
            <dt>
              {keys.split(" ").map((key) => (
                <kbd>{key}</kbd>
              ))}
            </dt>
            <dd>{meaning}</dd>
          </>
        ))}
      </dl>
      <footer>
        <Check checked={useStore(shortcuts) === "on"} set={(on) => shortcuts.set(on ? "on" : "off")}>
          Use these keys
        </Check>
        <span class="grow" />
        <button onClick={close}>Close</button>
      </footer>
    </Dialog>
  );
}
