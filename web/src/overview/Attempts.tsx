// The attempts of one `wsfs try`, side by side.
import { useLayoutEffect, useRef } from "preact/hooks";

import { Link, slug } from "../base/address";
import { useReading } from "../base/calls";
import { counted, Lines, plain, Text } from "../base/text";
import type { Attempt, Workspace } from "../base/types";
import { Badge, Empty, Problem } from "../base/widgets";
import { CompareTwo, usePicked } from "./Compare";
import { State } from "./State";

type Attempted = Workspace & { attempt: Attempt };

interface Output {
  text: string;
  cut: boolean;
}

/** By group; the best first, once the try has ranked them. */
export function tries(workspaces: Workspace[]): Map<number, Attempted[]> {
  const groups = new Map<number, Attempted[]>();
  const place = ({ attempt }: Attempted) => attempt.rank ?? attempt.index;
  const attempted = workspaces.filter((workspace): workspace is Attempted => workspace.attempt !== null);
  for (const workspace of attempted.sort((a, b) => place(a) - place(b)))
    groups.set(workspace.attempt.group, [...(groups.get(workspace.attempt.group) ?? []), workspace]);
  return groups;
}

export function Result({ attempt: { result, check } }: { attempt: Attempt }) {
  const isChecked = check !== null && (result === "passed" || result === "failed");
  return <Badge tone={result === "passed" ? "good" : "bad"}>{isChecked ? `check ${result}` : result}</Badge>;
}

// eslint-disable-next-line no-control-regex -- a terminal's colours, and its line ends
const FOR_TERMINALS = /\x1b\[[\d;]*[mK]|\r(?=\n)/g;

function Tail({ title, of, output }: { title: string; of: string; output: Output | undefined }) {
  const element = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => element.current?.scrollTo({ top: element.current.scrollHeight }), [output]);
  return (
    <>
      <h4>{title}</h4>
      <pre ref={element} class="output" tabIndex={0} role="region" aria-label={plain(`${title} of ${of}`)}>
        {output?.cut && <span class="quiet">(only the end is shown){"\n"}</span>}
        {output?.text ? (
          <Text>{output.text.replace(FOR_TERMINALS, "")}</Text>
        ) : (
          <span class="quiet">(none)</span>
        )}
      </pre>
    </>
  );
}

function Outputs({ workspace: { name, attempt } }: { workspace: Attempted }) {
  const { data, error } = useReading<Record<"output" | "check", Output>>(`workspaces/${slug(name)}/attempt`, {
    every: attempt.result ? undefined : 3000,
  });
  return (
    <>
      <Problem error={error} />
      <Tail title="Output" of={name} output={data?.output} />
      {attempt.check !== null && <Tail title="The check's output" of={name} output={data?.check} />}
    </>
  );
}

function Figures({
  attempt: { files, added, removed, seconds, status, check_status },
}: {
  attempt: Attempt;
}) {
  return (
    <p class="facts">
      {typeof files === "number" && (
        <span>
          {counted(files, "file")} <Lines added={added ?? 0} removed={removed ?? 0} />
        </span>
      )}
      {seconds !== undefined && <span>{seconds.toFixed(1)} s</span>}
      {typeof status === "number" && <span>exit {status}</span>}
      {typeof check_status === "number" && <span>check's exit {check_status}</span>}
    </p>
  );
}

/** Of more attempts, only the best show their output: each is up to 128 KiB. */
const SIDE_BY_SIDE_MAX = 40;

export function Attempts({ workspaces, group }: { workspaces: Workspace[]; group: number }) {
  const picked = usePicked();
  const attempts = tries(workspaces).get(group) ?? [];
  const first = attempts[0]?.attempt;
  if (!first)
    return (
      <Empty title="No attempt of this try is left">
        <Link href="/">See the workspaces</Link>
      </Empty>
    );
  return (
    <div class="sheet wide">
      <div class="bar">
        <h2>
          Attempts at <Text>{first.try}</Text>
        </h2>
        {first.check !== null && (
          <span class="quiet">
            checked with{" "}
            <code>
              <Text>{first.check}</Text>
            </code>
          </span>
        )}
        <span class="grow" />
        <CompareTwo picked={picked} />
      </div>
      <p class="task">
        <Text>{first.task}</Text>
      </p>
      <ul class="cards across">
        {attempts.map((workspace, i) => (
          <li key={workspace.name}>
            <div class="bar">
              <h3>
                {workspace.attempt.rank && <span class="quiet">{workspace.attempt.rank}. </span>}
                <Link href={`/w/${slug(workspace.name)}`}>
                  <Text>{workspace.name}</Text>
                </Link>
              </h3>
              {workspace.attempt.result ? (
                <Result attempt={workspace.attempt} />
              ) : (
                <State workspace={workspace} />
              )}
              <span class="grow" />
              {picked.box(workspace.name)}
            </div>
            <Figures attempt={workspace.attempt} />
            {workspace.attempt.error && (
              <p class="bad">
                <Text>{workspace.attempt.error}</Text>
              </p>
            )}
            {i < SIDE_BY_SIDE_MAX && <Outputs workspace={workspace} />}
          </li>
        ))}
      </ul>
    </div>
  );
}
