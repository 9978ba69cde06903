// What happened in a workspace, and going back to any moment of it.
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";

import { go, Link, slug, useAddress, withQuery } from "../base/address";
import { Confirm, type Deed } from "../base/Confirm";
import { useReading } from "../base/calls";
import { useKeys } from "../base/keys";
import { counted, Text } from "../base/text";
import type { Workspace } from "../base/types";
import { Banner, Check, Empty, Problem, Some, Waiting } from "../base/widgets";
import { ReadOnlyFiles } from "../diff/Files";
import { ForkDialog } from "./ForkDialog";
import { hrefOf, makeItems, StepList } from "./StepList";
import { type Page, type Step, useSteps } from "./steps";

function Events({
  title,
  texts,
  more,
  tone,
}: {
  title: string;
  texts: string[];
  more?: number;
  tone?: string;
}) {
  if (!texts.length) return null;
  return (
    <details open={tone !== undefined} class={tone}>
      <summary>{title}</summary>
      <Some
        items={texts}
        more={more}
        show={(text) => (
          <code>
            <Text>{text}</Text>
          </code>
        )}
      />
    </details>
  );
}

function Details({ step, prompt }: { step: Step | undefined; prompt: string | undefined }) {
  return (
    <div class="details" tabIndex={0} role="region" aria-label="What it was">
      {step && (
        <pre class="prose">
          <Text>{step.title}</Text>
        </pre>
      )}
      {prompt && (
        <q class="prose">
          <Text>{prompt}</Text>
        </q>
      )}
      {step && (
        <>
          <Events title="Refused" tone="bad" texts={step.refused} more={step.more.refused} />
          <Events title="Requests" texts={step.requests} more={step.more.requests} />
          <Events title="Command lines" texts={step.commands.filter((line) => line !== step.title)} />
        </>
      )}
    </div>
  );
}

export function Timeline({ workspace }: { workspace: Workspace }) {
  const name = slug(workspace.name);
  const { page, error, reload, readEarlier, busy } = useSteps(workspace);
  const { query } = useAddress();
  const showsAll = query.has("all");
  const [deed, setDeed] = useState<Deed>();
  const [forks, setForks] = useState(false);
  const [report, setReport] = useState<ComponentChildren>();
  const steps = useMemo(() => page?.steps.filter(({ quiet }) => showsAll || !quiet) ?? [], [page, showsAll]);
  const items = useMemo(() => (page ? makeItems(page, steps) : []), [page, steps]);
  // With none chosen it is the latest at the time, so that no button changes its meaning under the hand.
  const [latest, setLatest] = useState<number>();
  if (latest === undefined && steps[0]) setLatest(steps[0].step);
  const turn = Number(query.get("turn")) || undefined;
  const number = turn ? undefined : Number(query.get("step")) || latest;
  const listed = page?.steps.find(({ step }) => step === number);
  const unlisted = useReading<Page>(
    page && number && !listed ? `workspaces/${name}/steps/before/${number + 1}` : null,
  );
  const step = listed ?? unlisted.data?.steps.find((other) => other.step === number);
  const prompt = (unlisted.data ?? page)?.prompts[turn ?? step?.turn ?? 0];
  const move = (by: number) => () => {
    const next = steps[steps.findIndex((other) => other.step === number) + by];
    if (next) go(hrefOf("step", next.step));
  };
  useKeys({ J: move(1), K: move(-1) });

  if (!page) return error ? <Problem error={error} retry={reload} /> : <Waiting />;
  if (!page.steps.length && !page.elsewhere.length)
    return (
      <Empty title="No steps yet">
        <p>Each command that writes in this workspace will be a step here. Its files are at:</p>
        <pre>
          <Text>{workspace.path}</Text>
        </pre>
      </Empty>
    );
  const chosen = turn ? `turn ${turn}` : `step ${number ?? 0}`;
  const undo = () =>
    setDeed({
      title: `Undo ${chosen}`,
      explanation:
        "Its writes are taken back, and later work stays. The undo is a step too, and can be undone.",
      path: `workspaces/${name}/undo`,
      body: { step: number, turn },
    });
  const restore = (point: string, moment: string) => () =>
    setDeed({
      title: "Restore",
      explanation: `The files, branches and index go back to ${moment}. That is one step, and can be undone.`,
      path: `workspaces/${name}/restore`,
      body: { point },
    });
  const quiet = page.steps.filter((other) => other.quiet).length;
  return (
    <>
      {report && (
        <Banner tone="good">
          <span class="grow">{report}</span>
          <button onClick={() => setReport(undefined)}>Dismiss</button>
        </Banner>
      )}
      <Problem error={error} />
      <div class="panes timeline">
        <div class="steps">
          {quiet > 0 && (
            <div class="bar">
              <Check checked={showsAll} set={(on) => go(withQuery({ all: on ? "1" : null }))}>
                Also {counted(quiet, "step")} that changed no work
              </Check>
            </div>
          )}
          <StepList items={items} step={number} turn={turn} />
          <div class="bar">
            {page.has_earlier && (
              <button disabled={busy} onClick={readEarlier}>
                Earlier steps
              </button>
            )}
            <button onClick={restore("base", "the workspace's base")}>Restore the base…</button>
          </div>
        </div>
        {(turn ?? number) ? (
          <div class="file">
            <div class="bar toolbar">
              <h2 class="grow sentence">{chosen}</h2>
              <button onClick={undo}>Undo…</button>
              {number && (
                <>
                  <button onClick={restore(String(number), `how they were after step ${number}`)}>
                    Restore to here…
                  </button>
                  <button onClick={() => setForks(true)}>Fork from here…</button>
                </>
              )}
            </div>
            <Details step={step} prompt={prompt} />
            <ReadOnlyFiles request={{ workspace: name, step: number, turn }} nothing="It changed no file" />
          </div>
        ) : (
          <Empty title="No step has changed the work" />
        )}
      </div>
      {deed && (
        <Confirm
          deed={deed}
          close={() => setDeed(undefined)}
          done={(outcome) => {
            setDeed(undefined);
            setReport(
              `${counted(outcome.files.length, "file")} changed${outcome.step ? `, as step ${outcome.step}` : ""}.`,
            );
            reload();
          }}
        />
      )}
      {forks && number && (
        <ForkDialog
          path={`workspaces/${name}/fork`}
          step={number}
          suggestion={`${workspace.name}-at-${number}`}
          close={() => setForks(false)}
          done={(made) => {
            setForks(false);
            setReport(
              <>
                Made the workspace{" "}
                <Link href={`/w/${slug(made)}`}>
                  <Text>{made}</Text>
                </Link>
                .
              </>,
            );
          }}
        />
      )}
    </>
  );
}
