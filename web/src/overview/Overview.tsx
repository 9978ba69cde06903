// All the workspaces, as the tree of their forks.
import { Link, slug } from "../base/address";
import { Ago, counted, Path, size, Text } from "../base/text";
import type { Workspace } from "../base/types";
import { Badge, Empty, Some } from "../base/widgets";
import { Result, tries } from "./Attempts";
import { CompareTwo, usePicked } from "./Compare";
import { State } from "./State";

const INDENT_MAX = 6;

/** Each after its parent. The list is oldest first, so a younger namesake is no parent. */
function asTree(workspaces: Workspace[]): { workspace: Workspace; depth: number }[] {
  const children = new Map<string | null, Workspace[]>([[null, []]]);
  for (const workspace of workspaces) {
    (children.get(workspace.parent) ?? children.get(null))?.push(workspace);
    children.set(workspace.name, []);
  }
  const below = (name: string | null, depth: number) =>
    (children.get(name) ?? []).map((workspace) => ({ workspace, depth })).reverse();
  const ordered = [];
  for (let stack = below(null, 0), next; (next = stack.pop());) {
    ordered.push(next);
    stack = [...stack, ...below(next.workspace.name, next.depth + 1)];
  }
  return ordered;
}

function WorkspaceLink({ name }: { name: string }) {
  return (
    <Link href={`/w/${slug(name)}`}>
      <Text>{name}</Text>
    </Link>
  );
}

/** An attempt whose last run was its check, so that its state and task would be the check's. */
const isJudged = ({ attempt, task }: Workspace) =>
  Boolean(attempt?.result && attempt.check && task?.includes(attempt.check));

function Facts({ workspace }: { workspace: Workspace }) {
  const { changed, merged, comments, ports, overlaps, active, created } = workspace;
  const others = new Set(overlaps.flatMap((overlap) => overlap.workspaces));
  return (
    <p class="facts">
      <span>
        {active ? "active" : "forked"} <Ago time={active ?? created} />
      </span>
      {changed !== null && <span>{changed ? `${counted(changed, "file")} changed` : "no file changed"}</span>}
      <span>{size(workspace.size)}</span>
      {changed !== null && merged && <span>nothing unmerged</span>}
      {comments > 0 && <Badge tone="info">{counted(comments, "open comment")}</Badge>}
      {others.size > 0 && <Badge tone="warn">overlaps {counted(others.size, "other")}</Badge>}
      {ports.map(({ port }) => (
        <a href={`http://127.0.0.1:${port}/`} target="_blank" rel="noreferrer">
          127.0.0.1:{port}
        </a>
      ))}
    </p>
  );
}

function Overlaps({ workspaces }: { workspaces: Workspace[] }) {
  // Each is listed with every workspace that has a part in it.
  const overlaps = workspaces.flatMap(({ name, overlaps }) =>
    overlaps
      .filter((overlap) => overlap.workspaces.every((other) => name < other))
      .map(({ workspaces, paths }) => ({ names: [name, ...workspaces], paths })),
  );
  if (!overlaps.length) return null;
  return (
    <section>
      <h2>Changed in more than one workspace</h2>
      <ul class="cards">
        {overlaps.map(({ names, paths }) => (
          <li>
            <p class="facts">
              {names.map((name) => (
                <WorkspaceLink name={name} />
              ))}
            </p>
            <Some items={paths} show={(path) => <Path>{path}</Path>} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Tries({ workspaces }: { workspaces: Workspace[] }) {
  const groups = [...tries(workspaces)];
  if (!groups.length) return null;
  return (
    <section>
      <h2>Tries</h2>
      <ul class="cards">
        {groups.map(([group, attempts]) => (
          <li class="facts">
            <Link href={`/try/${group}`}>
              <Text>{attempts[0]?.attempt.try ?? ""}</Text>: {counted(attempts.length, "attempt")} side by
              side
            </Link>
            <span>{attempts.filter(({ attempt }) => attempt.result === "passed").length} passed</span>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Overview({ workspaces }: { workspaces: Workspace[] }) {
  const picked = usePicked();
  if (!workspaces.length)
    return (
      <Empty title="No workspaces yet">
        <p>Start an agent in one, and it appears here:</p>
        <pre>wsfs run fix-login --agent claude -- claude</pre>
        <p>
          Or make one for any program with <code>wsfs fork NAME</code>.
        </p>
      </Empty>
    );
  return (
    <div class="sheet">
      <section>
        <div class="bar">
          <h2 class="grow">{counted(workspaces.length, "workspace")}</h2>
          <CompareTwo picked={picked} />
        </div>
        <ul class="cards">
          {asTree(workspaces).map(({ workspace, depth }) => (
            <li
              key={workspace.name}
              class={depth ? "fork" : ""}
              style={{ "--depth": Math.min(depth, INDENT_MAX) }}
            >
              <div class="bar">
                <h3>
                  <WorkspaceLink name={workspace.name} />
                </h3>
                {!isJudged(workspace) && <State workspace={workspace} />}
                {workspace.attempt?.result && <Result attempt={workspace.attempt} />}
                {workspace.parent && (
                  <span class="quiet">
                    fork of <Text>{workspace.parent}</Text>
                  </span>
                )}
                <span class="grow" />
                <Link href={`/w/${slug(workspace.name)}/timeline`}>Timeline</Link>
                {picked.box(workspace.name)}
              </div>
              {workspace.task && (
                <p class="task">
                  <Text>{isJudged(workspace) ? (workspace.attempt?.task ?? "") : workspace.task}</Text>
                </p>
              )}
              {workspace.error && (
                <p class="bad">
                  <Text>{workspace.error}</Text>
                </p>
              )}
              <Facts workspace={workspace} />
            </li>
          ))}
        </ul>
      </section>
      <Tries workspaces={workspaces} />
      <Overlaps workspaces={workspaces} />
    </div>
  );
}
