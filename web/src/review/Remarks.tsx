// Comments for the agent, and its replies.
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { Link } from "../base/address";
import { useAction } from "../base/calls";
import { Ago, Path, Text } from "../base/text";
import type { Remark } from "../base/types";
import { Badge, Problem } from "../base/widgets";
import type { Sitting } from "./sitting";

interface ComposerProps {
  /** What is typed is kept under this name until it is saved, through scrolling and reloads. */
  draft: string;
  label: string;
  verb: string;
  save: (text: string) => Promise<unknown>;
  close?: () => void;
}

/** The composer that a person has just opened. Another that is drawn again leaves the focus alone. */
let wantsFocus = false;
export function focusComposer(): void {
  wantsFocus = true;
}

export function Composer({ draft, label, verb, save, close }: ComposerProps) {
  const name = `draft ${draft}`;
  const [text, setText] = useState(sessionStorage.getItem(name) ?? "");
  const { run, busy, error } = useAction();
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!wantsFocus || !close) return;
    wantsFocus = false;
    field.current?.focus({ preventScroll: true });
  });
  const type = (typed: string) => {
    sessionStorage.setItem(name, typed);
    setText(typed);
  };
  const submit = () => {
    if (busy || !text.trim()) return;
    run(async () => {
      await save(text);
      type("");
      close?.();
    });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
    if (event.key === "Escape") close?.();
  };
  return (
    <div class="composer">
      <textarea
        ref={field}
        rows={3}
        aria-label={label}
        placeholder={label}
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <Problem error={error} />
      <footer>
        {close && <button onClick={close}>Cancel</button>}
        <button class="primary" disabled={busy || !text.trim()} onClick={submit}>
          {verb}
        </button>
      </footer>
    </div>
  );
}

function Said({ who, text, time }: { who: "person" | "agent"; text: string; time: string }) {
  return (
    <div class={`said ${who}`}>
      <span class="quiet">
        <b>{who === "agent" ? "The agent" : "You"}</b> <Ago time={time} />
      </span>
      <p class="prose">
        <Text>{text}</Text>
      </p>
    </div>
  );
}

function placeOf({ path, line, end_line }: Remark): string {
  const lines = line === null ? "" : end_line === line ? `:${line}` : `:${line}-${end_line ?? line}`;
  return path === null ? "The whole change" : path + lines;
}

const STATES = {
  current: "",
  changed: "its lines have changed",
  gone: "its lines are gone",
  "file gone": "its file is gone",
};

export function Thread({ remark, sitting, href }: { remark: Remark; sitting: Sitting; href?: string }) {
  const [replies, setReplies] = useState(false);
  const answer = (name: string, body?: object) =>
    sitting.held.call(`comments/${remark.id}/${name}`, body).then(sitting.remarks.reload);
  const place = <Path>{placeOf(remark)}</Path>;
  const reply = () => {
    focusComposer();
    setReplies(true);
  };
  return (
    <div class="thread">
      <div class="bar">
        <span class="quiet">{href ? <Link href={href}>{place}</Link> : place}</span>
        {remark.resolved ? (
          <Badge tone="good">resolved</Badge>
        ) : (
          remark.state !== "current" && <Badge tone="quiet">{STATES[remark.state]}</Badge>
        )}
        <span class="grow" />
        {!remark.resolved && (
          <span class="pair">
            <button class="small" onClick={reply}>
              Reply
            </button>
            <button class="small" onClick={() => sitting.action.run(() => answer("resolve"))}>
              Resolve
            </button>
          </span>
        )}
      </div>
      {remark.quote !== null && (href ?? remark.state !== "current") && (
        <pre class="quote">
          <Text>{remark.quote.trimEnd()}</Text>
        </pre>
      )}
      <Said who="person" {...remark} />
      {remark.replies.map((said) => (
        <Said who={said.author} {...said} />
      ))}
      {replies && (
        <Composer
          draft={remark.id}
          label="Your reply"
          verb="Send reply"
          save={(text) => answer("reply", { text })}
          close={() => setReplies(false)}
        />
      )}
    </div>
  );
}
