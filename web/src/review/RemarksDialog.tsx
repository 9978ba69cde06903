// All the comments on a workspace, and sending the open ones to its agent.
import { useState } from "preact/hooks";

import { post } from "../base/api";
import { useAction } from "../base/calls";
import { counted } from "../base/text";
import type { Remark } from "../base/types";
import { Banner, Dialog, Problem } from "../base/widgets";
import type { Choice } from "../diff/choice";
import { Composer, Thread } from "./Remarks";
import type { Sitting } from "./sitting";

export function RemarksDialog({
  sitting,
  choice,
  close,
}: {
  sitting: Sitting;
  choice: Choice;
  close: () => void;
}) {
  const { run, busy, error } = useAction();
  const [sent, setSent] = useState<{ sent: number; resumed: boolean }>();
  const all = sitting.remarks.data ?? [];
  const open = all.filter((remark) => !remark.resolved);
  const resolved = all.filter((remark) => remark.resolved);
  // The next round then shows only what the agent has done about them.
  const send = () =>
    run(async () => {
      await sitting.held.call("leave");
      setSent(await post(`workspaces/${sitting.workspace}/send`));
    });
  const thread = (remark: Remark) => (
    <Thread
      key={remark.id}
      remark={remark}
      sitting={sitting}
      href={remark.file === null ? undefined : choice.hrefOf(remark.file)}
    />
  );
  return (
    <Dialog title="Comments" close={close}>
      <div onClick={({ target }) => target instanceof Element && target.closest("a") && close()}>
        {open.map(thread)}
        {resolved.length > 0 && (
          <details>
            <summary>{resolved.length} resolved</summary>
            {resolved.map(thread)}
          </details>
        )}
      </div>
      {!open.length && (
        <p class="quiet">No comment is open. Click a line's number in a diff, or write one here.</p>
      )}
      <Composer
        draft={sitting.workspace}
        label="A comment on the whole change"
        verb="Add comment"
        save={(text) => sitting.held.call("comments", { text }).then(sitting.remarks.reload)}
      />
      <Problem error={error ?? sitting.action.error ?? sitting.remarks.error} />
      {sent && (
        <Banner tone="good">
          Sent {counted(sent.sent, "comment")}.
          {sent.resumed && " The agent had ended, and now runs again, detached."}
        </Banner>
      )}
      <footer>
        <button onClick={close}>Close</button>
        <button class="primary" disabled={busy || !open.length} onClick={send}>
          Send {counted(open.length, "comment")} to the agent
        </button>
      </footer>
    </Dialog>
  );
}
