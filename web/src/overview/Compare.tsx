// Choosing two workspaces, and the diff from one to the other.
import type { VNode } from "preact";
import { useState } from "preact/hooks";

import { go, Link, slug } from "../base/address";
import { plain, Text } from "../base/text";
import type { Workspace } from "../base/types";
import { ReadOnlyFiles } from "../diff/Files";

interface Picked {
  names: string[];
  box: (name: string) => VNode;
}

/** A third choice takes the place of the first. */
export function usePicked(): Picked {
  const [names, setNames] = useState<string[]>([]);
  const toggle = (name: string) =>
    setNames(names.includes(name) ? names.filter((other) => other !== name) : [...names.slice(-1), name]);
  const box = (name: string) => (
    <label class="check quiet">
      <input
        type="checkbox"
        aria-label={plain(`Compare ${name}`)}
        checked={names.includes(name)}
        onChange={() => toggle(name)}
      />
      Compare
    </label>
  );
  return { names, box };
}

export function CompareTwo({ picked: { names } }: { picked: Picked }) {
  return (
    <button disabled={names.length < 2} onClick={() => go(`/compare/${names.map(slug).join("/")}`)}>
      {names.length < 2 ? "Tick two to compare" : "Compare the two"}
    </button>
  );
}

export function Compare({ from, to }: { from: Workspace; to: Workspace }) {
  const [workspace, other] = [slug(from.name), slug(to.name)];
  return (
    <>
      <div class="bar toolbar">
        <h2>
          From <Text>{from.name}</Text> to <Text>{to.name}</Text>
        </h2>
        <Link href={`/compare/${other}/${workspace}`}>Swap</Link>
      </div>
      <ReadOnlyFiles request={{ workspace, other }} nothing="The two have the same files" />
    </>
  );
}
