// What `wsfs secrets --keys` reports, with the settings that change it. It holds no value.
import type { ComponentChildren } from "preact";

import { useReading } from "../base/calls";
import { counted, Path, Text } from "../base/text";
import { Badge, Banner, Empty, Problem, Some, Waiting } from "../base/widgets";

interface Treated {
  path: string;
  treatment: "hidden" | "masked" | "scrubbed" | "visible";
  rule: string | null;
  reason: string | null;
  values: number;
  tracked: boolean;
  command: string | null;
}

interface Key {
  path: string;
  line: number;
  key: string | null;
  masked: boolean;
  reason: string | null;
  command: string | null;
}

interface Survey {
  workspace: string | null;
  files: Treated[];
  exposed: Treated[];
  keys: Key[];
  likely: { path: string; line: number; kind: string; count: number; command: string }[];
  history: { path: string; masked: number; hidden: number }[];
  unread: string[];
  git_credentials: number;
  skipped: number;
  outdated: boolean;
}

function Setting({ does, command }: { does: string; command: string | null }) {
  if (command === null) return null;
  return (
    <span class="setting">
      <span class="quiet">{does} </span>
      <code>
        <Text>{command}</Text>
      </code>
    </span>
  );
}

function Section(props: { title: string; advice: string; children: ComponentChildren[] }) {
  if (!props.children.length) return null;
  return (
    <section>
      <h2>{props.title}</h2>
      <p class="quiet">{props.advice}</p>
      <ul class="cards">{props.children}</ul>
    </section>
  );
}

function Keys({ keys }: { keys: Key[] }) {
  if (!keys.length) return null;
  return (
    <details open={keys.length <= 12}>
      <summary>{counted(keys.length, "key")}</summary>
      <ul class="secret-keys">
        {keys.map(({ key, line, masked, reason, command }) => (
          <li>
            <Badge tone={masked ? "good" : "quiet"}>{masked ? "masked" : "visible"}</Badge>
            <span>
              <Path>{key ?? `line ${line}`}</Path>{" "}
              <span class="quiet">
                <Text>{reason ?? ""}</Text>
              </span>
            </span>
            <Setting does={masked ? "To reveal:" : "To mask:"} command={command} />
          </li>
        ))}
      </ul>
    </details>
  );
}

function File({ file, keys = [] }: { file: Treated; keys?: Key[] }) {
  const facts = [
    file.rule && `rule: ${file.rule}`,
    file.reason,
    file.values && counted(file.values, "value"),
    file.tracked && "tracked",
  ];
  return (
    <li>
      <div class="bar">
        <Badge tone={file.treatment === "visible" ? "warn" : "good"}>{file.treatment}</Badge>
        <Path>{file.path}</Path>
        <span class="quiet">
          <Text>{facts.filter(Boolean).join("; ")}</Text>
        </span>
      </div>
      <Setting
        does={file.treatment === "visible" ? "To cover it:" : "To reveal it whole:"}
        command={file.command}
      />
      <Keys keys={keys} />
    </li>
  );
}

function Report({ survey }: { survey: Survey }) {
  const { files, likely, history, exposed, unread, git_credentials, skipped } = survey;
  return (
    <>
      {survey.outdated && (
        <Banner tone="warn">
          This workspace is older than a change to the rules. Fork again for the present ones.
        </Banner>
      )}
      {!files.length && !likely.length && !history.length && (
        <Empty title="Nothing is hidden or masked, and no likely secret was found">
          <p>
            To cover a file, use <code>git config --add wsfs.hide PATTERN</code> or <code>wsfs.mask</code>.
          </p>
        </Empty>
      )}
      <Section title="Still readable" advice="These look like secrets, and an agent can read them.">
        {likely.map(({ path, line, kind, count, command }) => (
          <li>
            <div class="bar">
              <Badge tone="bad">readable</Badge>
              <Path>{`${path}:${line}`}</Path>
              <span class="quiet">{count > 1 ? `${kind}, and ${count - 1} more` : kind}</span>
            </div>
            <Setting does="To cover it:" command={command} />
          </li>
        ))}
      </Section>
      <Section title="Readable in this workspace" advice="A new fork would have them as follows.">
        {exposed.map((file) => (
          <File file={file} />
        ))}
      </Section>
      <Section title="Hidden and masked" advice="Run a setting in the repository. It applies to later forks.">
        {files.map((file) => (
          <File file={file} keys={survey.keys.filter(({ path }) => path === file.path)} />
        ))}
      </Section>
      <Section
        title="Withheld from git history"
        advice="Your own history still holds the values: rotate them."
      >
        {history.map(({ path, masked, hidden }) => (
          <li class="bar">
            <Path>{path}</Path>
            <span class="quiet">{counted(masked + hidden, "version")}</span>
          </li>
        ))}
      </Section>
      {unread.length > 0 && (
        <section>
          <h2>Could not be searched</h2>
          <Some items={unread} show={(path) => <Path>{path}</Path>} />
        </section>
      )}
      <p class="quiet">
        {git_credentials > 0 &&
          `Withheld from git's configuration: ${counted(git_credentials, "credential")}. `}
        {skipped > 0 && (
          <>
            Passed over: {counted(skipped, "path")} (dependency trees, binary and large files).{" "}
            <code>wsfs secrets --all</code> searches them.
          </>
        )}
      </p>
    </>
  );
}

export function Secrets({ path }: { path: string }) {
  const { data, error, reload } = useReading<Survey>(path);
  return (
    <div class="sheet">
      <div class="bar">
        <p class="grow">
          {path === "secrets" ? "What a fork would get now." : "What this workspace was given."} No value is
          ever shown here.
        </p>
        <button onClick={reload}>Search again</button>
      </div>
      <Problem error={error} />
      {data ? <Report survey={data} /> : !error && <Waiting>Searching…</Waiting>}
    </div>
  );
}
