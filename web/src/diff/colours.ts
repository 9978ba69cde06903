// Syntax colours for both sides of a file, from colourer.ts.
import { useEffect, useState } from "preact/hooks";

import type { Side } from "../base/types";

/** For each line, its runs: a length and a class. */
export type Colours = [number, string][][];

export interface Colouring {
  language: string;
  texts: string[];
}

const COLOURED_MAX = 1 << 20;
const PATIENCE_MS = 10000;

declare const trustedTypes:
  | {
      createPolicy(
        name: string,
        rules: { createScriptURL(): string },
      ): { createScriptURL(url: string): string };
    }
  | undefined;

const SCRIPT = "/colourer.js";
const script =
  typeof trustedTypes === "undefined"
    ? SCRIPT
    : trustedTypes.createPolicy("colourer", { createScriptURL: () => SCRIPT }).createScriptURL("");
let idle: Worker | undefined;

function wholeText(side: Side | null): string {
  const texts = side?.spans[0]?.texts;
  return side && side.size <= COLOURED_MAX && texts?.length === side.lines ? texts.join("\n") : "";
}

/** Before and after; empty until they come, and for a language that is not known. */
export function useColours(path: string, before: Side | null, after: Side | null): Colours[] {
  const [done, setDone] = useState<{ of: Side | null; colours: Colours[] }>();
  useEffect(() => {
    const texts = [wholeText(before), wholeText(after)];
    if (!texts.some(Boolean)) return;
    let busy: Worker | undefined = idle ?? new Worker(script);
    idle = undefined;
    const stop = () => busy?.terminate();
    const timer = setTimeout(stop, PATIENCE_MS);
    busy.onmessage = ({ data }: MessageEvent<Colours[]>) => {
      [idle, busy] = [busy, undefined];
      setDone({ of: after ?? before, colours: data });
    };
    busy.postMessage({ language: path.split(/[./]/).at(-1)?.toLowerCase() ?? "", texts } satisfies Colouring);
    return () => {
      clearTimeout(timer);
      stop();
    };
  }, [path, before, after]);
  return done?.of === (after ?? before) ? done.colours : [];
}
