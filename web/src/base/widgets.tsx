// The small parts that every screen is made of.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

import { hasStatus } from "./api";
import { counted, Path, Text } from "./text";
import type { Finding, Outcome } from "./types";

export type Tone = "good" | "bad" | "warn" | "info" | "quiet";

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Banner({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`banner ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Problem({ error, retry }: { error: Error | undefined; retry?: () => void }) {
  if (!error) return null;
  return (
    <Banner tone="bad">
      <span class="prose">
        <Text>{error.message}</Text>
        {hasStatus(error, 0) && " Nothing that the page shows as decided is lost."}
      </span>
      {retry && <button onClick={retry}>Try again</button>}
    </Banner>
  );
}

export function Empty({ title, children }: { title: ComponentChildren; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Waiting({ children = "Loading…" }: { children?: string }) {
  return (
    <p class="waiting" role="status">
      {children}
    </p>
  );
}

export function Dialog(props: { title: ComponentChildren; close: () => void; children: ComponentChildren }) {
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Not the first button, which a stray Enter would press.
    dialog?.querySelector("h2")?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} aria-labelledby={id} onCancel={props.close}>
      <h2 id={id} tabIndex={-1}>
        {props.title}
      </h2>
      {props.children}
    </dialog>
  );
}

export function Check(props: {
  checked: boolean;
  set: (checked: boolean) => void;
  children: ComponentChildren;
}) {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.set(event.currentTarget.checked)}
      />
      <span>{props.children}</span>
    </label>
  );
}

/** The first of many items, and how many more there are. */
export function Some<T>(props: { items: T[]; more?: number; show: (item: T) => ComponentChildren }) {
  const shown = props.items.slice(0, 50);
  const more = props.items.length - shown.length + (props.more ?? 0);
  return (
    <ul class="some">
      {shown.map((item) => (
        <li>{props.show(item)}</li>
      ))}
      {more > 0 && <li class="quiet">and {more.toLocaleString("en")} more</li>}
    </ul>
  );
}

export const FINDING_TONES: Record<Finding["kind"], Tone> = {
  refused: "bad",
  held: "warn",
  conflict: "bad",
  "left out": "quiet",
  inherited: "quiet",
  note: "quiet",
};

export const blocks = (finding: Finding): boolean => ["refused", "held", "conflict"].includes(finding.kind);

export function FindingText({ finding, named = true }: { finding: Finding; named?: boolean }) {
  return (
    <span>
      <Badge tone={FINDING_TONES[finding.kind]}>{finding.kind}</Badge>{" "}
      {named && finding.path && (
        <>
          <Path>{finding.path}</Path>
          {": "}
        </>
      )}
      <Text>{finding.reason}</Text>
    </span>
  );
}

export function OutcomeList({ outcome }: { outcome: Outcome }) {
  return (
    <>
      <Some items={outcome.findings} show={(finding) => <FindingText finding={finding} />} />
      <p>
        {outcome.files.length
          ? `${counted(outcome.files.length, "file")} would change:`
          : "No file would change."}
      </p>
      <Some
        items={outcome.files}
        show={(file) => (
          <>
            <span class={`status status-${file.status}`}>{file.status}</span> <Path>{file.path}</Path>
          </>
        )}
      />
    </>
  );
}
