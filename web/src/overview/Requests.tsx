// Requests that wait on an `ask` rule. They expire, so every screen shows them.
import { post } from "../base/api";
import { type Reading, useAction } from "../base/hooks";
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

export function Requests({ reading }: { reading: Reading<WaitingRequest[]> }) {
  const { run, busy, error } = useAction();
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
            <button disabled={busy} aria-label={plain(`Allow ${request}`)} onClick={() => answer(id, true)}>
              Allow
            </button>
            <button disabled={busy} aria-label={plain(`Deny ${request}`)} onClick={() => answer(id, false)}>
              Deny
            </button>
          </div>
        );
      })}
      {!!reading.data?.length && <Problem error={error} />}
    </section>
  );
}
