import type { ComponentChildren } from "preact";

import { useKeys } from "../base/keys";
import { layout, useStore } from "../base/store";
import { Lines, Path } from "../base/text";
import type { ChangedFile, Count } from "../base/types";
import { Badge, Empty } from "../base/widgets";
import { type Choice, useCursor } from "./choice";
import { Status } from "./FileTree";

const MODES: Record<string, string | undefined> = { "100755": "executable", "120000": "symbolic link" };

interface FileHeadingProps {
  file: ChangedFile;
  count: Count | null | undefined;
  choice: Choice;
  children?: ComponentChildren;
}

export function FileHeading({ file, count, choice, children }: FileHeadingProps) {
  const isSplit = useStore(layout) === "split";
  const toggle = () => layout.set(isSplit ? "unified" : "split");
  useKeys({ t: toggle });
  const [was, is] = [MODES[file.old_mode ?? ""], MODES[file.new_mode ?? ""]];
  const mode =
    file.old_mode && file.new_mode && was !== is
      ? `${was ?? "plain file"} → ${is ?? "plain file"}`
      : (is ?? was);
  return (
    <div class="bar file-heading">
      <Status file={file} />
      <h3>
        {file.from !== null && (
          <span class="quiet">
            <Path>{file.from}</Path> →{" "}
          </span>
        )}
        <Path>{file.path}</Path>
      </h3>
      {count && <Lines {...count} />}
      {mode && <Badge tone="info">{mode}</Badge>}
      {file.masked && <Badge tone="info">secrets are placeholders</Badge>}
      <span class="grow" />
      {children}
      <button class="when-wide" aria-pressed={isSplit} onClick={toggle}>
        Side by side
      </button>
      <span class="pair">
        <button
          aria-label="Previous file"
          disabled={choice.index === choice.among[0]}
          onClick={() => choice.step(-1)}
        >
          ←
        </button>
        <button
          aria-label="Next file"
          disabled={choice.index === choice.among.at(-1)}
          onClick={() => choice.step(1)}
        >
          →
        </button>
      </span>
    </div>
  );
}

export function FoldedLockfile({ unfold, choice }: { unfold: () => void; choice: Choice }) {
  useCursor(0, choice);
  useKeys({ e: unfold });
  return (
    <Empty title="A lockfile">
      <p>A package manager writes this file, so it is folded.</p>
      <button onClick={unfold}>Show its diff</button>
    </Empty>
  );
}
