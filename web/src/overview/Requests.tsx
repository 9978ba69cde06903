// Requests that wait on an `ask` rule. They expire, so every screen shows them.
import { useEffect, useState } from "preact/hooks";

import { post } from "../base/api";
import { type Reading, useAction } from "../base/calls";
import { counted, plain, Text } from "../base/text";
import { Problem } from "../base/widgets";

export interface WaitingRequest {
  id: string;
  workspace: string;
  method: string;
  host: string;
  path: string;
  expires: string;
}

const SETTLING_MS = 800;

export function Requests({ reading }: { reading: Reading<WaitingRequest[]> }) {
  const { run, busy, error } = useAction();
  // The rows move what is under the pointer, at a moment that an agent chooses.
  const [settled, setSettled] = useState<WaitingRequest[]>();
  useEffect(() => {
    const timer = setTimeout(() => setSettled(reading.data), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [reading.data]);
  const answer = (id: string, allow: boolean) =>
    run(() => post(`requests/${id}`, { allow }).finally(reading.reload));
  return (
    <section class="requests" aria-label="Requests that wait for approval" aria-live="polite">
      {reading.data?.map(({ id, workspace, method, host, path, expires }) => {
        const request = `${method} ${host}${path}`;
        const left = Math.max(Math.ceil((Date.parse(expires) - Date.now()) / 60000), 0);
        return (
          <div class="banner warn" key={id}>
            <span class="grow">
              <b>
                <Text>{workspace}</Text>
              </b>{" "}
              asks to send{" "}
              <code>
                <Text>{request}</Text>
              </code>{" "}
              (it expires within {counted(left, "minute")})
            </span>
            <button
              disabled={busy || settled !== reading.data}
              aria-label={plain(`Allow ${request}`)}
              onClick={() => answer(id, true)}
            >
              Allow
            </button>
            <button disabled={busy} aria-label={plain(`Deny ${request}`)} onClick={() => answer(id, false)}>
              Deny
            </button>
          </div>
        );
      })}
      <Problem error={error} />
    </section>
  );
}
