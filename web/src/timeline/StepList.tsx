// The steps, under the prompts that they answer.
import { useLayoutEffect, useRef } from "preact/hooks";

import { Link, withQuery } from "../base/address";
import { useVirtual, VirtualRows } from "../base/virtual";
import { Ago, counted, Text } from "../base/text";
import { Badge } from "../base/widgets";
import type { Page, Step } from "./steps";

export type Item = { key: string } & (
  | { kind: "step"; step: Step }
  | { kind: "turn"; turn: number; prompt: string }
  | { kind: "elsewhere"; time: string; title: string }
);

export function makeItems(page: Page, steps: Step[]): Item[] {
  const own = steps.flatMap((step, i): Item[] => {
    const { turn } = step;
    const item = { key: `step ${step.step}`, kind: "step" as const, step };
    return turn === null || steps[i - 1]?.turn === turn
      ? [item]
      : [{ key: `turn above ${step.step}`, kind: "turn", turn, prompt: page.prompts[turn] ?? "" }, item];
  });
  return [
    ...own,
    ...page.elsewhere.map((step, i): Item => ({ key: `elsewhere ${i}`, kind: "elsewhere", ...step })),
  ];
}

export const hrefOf = (kind: "step" | "turn", number: number): string =>
  withQuery({ step: null, turn: null, file: null, nth: null, [kind]: String(number) });

function StepFacts({ step: { time, paths, more, git, requests, refused, snapshots } }: { step: Step }) {
  return (
    <span class="facts">
      <Ago time={time} />
      {paths.length > 0 && <span>{counted(paths.length + more.paths, "path")}</span>}
      {git && <span>git</span>}
      {requests.length > 0 && <span>{counted(requests.length + more.requests, "request")}</span>}
      {refused.length > 0 && <Badge tone="bad">{refused.length + more.refused} refused</Badge>}
      {snapshots.map((label) => (
        <Badge tone="info">
          snapshot <Text>{label}</Text>
        </Badge>
      ))}
    </span>
  );
}

export function StepList({ items, step, turn }: { items: Item[]; step?: number; turn?: number }) {
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtual(items, scroller, () => 52);
  const shown = useRef<number>(undefined);
  useLayoutEffect(() => {
    const at = items.findIndex((item) => item.kind === "step" && item.step.step === step);
    if (at >= 0 && shown.current !== step) list.scrollToIndex(at);
    shown.current = step;
  }, [items, list, step]);
  const show = (item: Item) => {
    switch (item.kind) {
      case "turn":
        return (
          <Link class="item turn" href={hrefOf("turn", item.turn)} aria-current={item.turn === turn}>
            <span class="quiet">Turn {item.turn}</span>
            <span class="task">
              <Text>{item.prompt}</Text>
            </span>
          </Link>
        );
      case "step":
        return (
          <Link
            class={item.step.turn === null ? "item" : "item within"}
            href={hrefOf("step", item.step.step)}
            aria-current={item.step.step === step}
          >
            <span class="title">
              <b>{item.step.step}</b>{" "}
              <code>
                <Text>{item.step.title}</Text>
              </code>
            </span>
            <StepFacts step={item.step} />
          </Link>
        );
      case "elsewhere":
        return (
          <div class="item">
            <code class="title">
              <Text>{item.title}</Text>
            </code>
            <span class="facts">
              <Ago time={item.time} /> on another machine
            </span>
          </div>
        );
    }
  };
  return (
    <nav ref={scroller} aria-label="Steps">
      <VirtualRows list={list} rows={items} show={show} />
    </nav>
  );
}
