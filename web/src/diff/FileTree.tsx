// The changed files, by directory.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { Link } from "../base/address";
import { useKeys } from "../base/keys";
import { useVirtual, VirtualRows } from "../base/virtual";
import { counted, Lines, Path, plain } from "../base/text";
import type { ChangedFile } from "../base/types";
import type { Choice } from "./choice";
import type { Counts } from "./comparison";

const STATUSES = { A: "added", D: "deleted", M: "changed", R: "renamed", T: "another type" };
const DEPTH_MAX = 8;

/** A directory's key is its path, with a slash at the end. */
interface Entry {
  key: string;
  name: string;
  depth: number;
  index?: number;
}

function sharedDirectories(one: string, other: string): number {
  let length = 0;
  for (let i = 0; i < one.length && one[i] === other[i]; i++) if (one[i] === "/") length = i + 1;
  return length;
}

/** A directory that holds only another shares its row. */
function makeEntries(files: ChangedFile[], indexes: number[], closed: ReadonlySet<string>): Entry[] {
  const paths = indexes.map((index) => files[index]?.path ?? "");
  const directories = new Set(
    paths.flatMap((path, i) => [
      path.slice(0, path.lastIndexOf("/") + 1),
      path.slice(0, sharedDirectories(path, paths[i + 1] ?? "")),
    ]),
  );
  const entries: Entry[] = [];
  const listed = new Set<string>();
  paths.forEach((path, i) => {
    let start = 0;
    let depth = 0;
    for (let end = path.indexOf("/") + 1; end; end = path.indexOf("/", end) + 1) {
      const key = path.slice(0, end);
      if (!directories.has(key)) continue;
      if (!listed.has(key)) entries.push({ key, name: path.slice(start, end - 1), depth });
      listed.add(key);
      if (closed.has(key)) return;
      start = end;
      depth++;
    }
    entries.push({ key: String(indexes[i]), name: path.slice(start), depth, index: indexes[i] });
  });
  return entries;
}

export function Status({ file }: { file: ChangedFile }) {
  return (
    <span
      class={`status status-${file.status}`}
      role="img"
      aria-label={STATUSES[file.status]}
      title={STATUSES[file.status]}
    >
      {file.status}
    </span>
  );
}

interface FileTreeProps {
  files: ChangedFile[];
  choice: Choice;
  counts: Counts;
  marks?: (index: number) => ComponentChildren;
}

export function FileTree({ files, choice, counts, marks }: FileTreeProps) {
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const [filter, setFilter] = useState("");
  const [isOpen, setOpen] = useState(false);
  const entries = useMemo(() => {
    const wanted = filter.toLowerCase();
    return makeEntries(
      files,
      choice.among.filter((i) => files[i]?.path.toLowerCase().includes(wanted)),
      closed,
    );
  }, [files, choice.among, filter, closed]);
  const scroller = useRef<HTMLElement>(null);
  const search = useRef<HTMLInputElement>(null);
  const list = useVirtual(entries, scroller, () => 26);
  const shown = useRef<number>(undefined);
  useLayoutEffect(() => {
    if (shown.current === choice.index) return;
    shown.current = choice.index;
    setOpen(false);
    list.scrollToIndex(
      Math.max(
        entries.findIndex(({ index }) => index === choice.index),
        0,
      ),
    );
  }, [choice.index, entries, list]);
  useKeys({ "/": () => search.current?.focus() });

  const toggle = (key: string) =>
    setClosed(new Set(closed.has(key) ? [...closed].filter((other) => other !== key) : [...closed, key]));
  const show = ({ key, name, depth, index }: Entry) => {
    const style = { "--depth": Math.min(depth, DEPTH_MAX) };
    const file = index === undefined ? undefined : files[index];
    if (index === undefined || !file)
      return (
        <button
          class="entry directory"
          style={style}
          aria-expanded={!closed.has(key)}
          onClick={() => toggle(key)}
        >
          <Path>{name}</Path>
        </button>
      );
    const count = counts.of[index];
    return (
      <Link
        class={count?.viewed ? "entry viewed" : "entry"}
        style={style}
        href={choice.hrefOf(index)}
        title={plain(file.path)}
        aria-current={index === choice.index}
      >
        <Status file={file} />
        <Path>{name}</Path>
        {marks?.(index)}
        {count && (count.binary ? <span class="lines quiet">bin</span> : <Lines {...count} />)}
      </Link>
    );
  };
  const onKeyDown = ({ key }: KeyboardEvent) => {
    const first = entries.find(({ index }) => index !== undefined)?.index;
    if (key === "Enter" && first !== undefined) choice.choose(first);
    if (key === "Enter" || key === "Escape") search.current?.blur();
  };
  return (
    <div class={isOpen || filter ? "tree open" : "tree"}>
      <div class="bar">
        <button class="when-narrow" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {counted(choice.among.length, "file")}
        </button>
        <input
          ref={search}
          class="grow"
          type="search"
          aria-label="Find a file"
          placeholder="Find a file"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </div>
      <nav ref={scroller} aria-label="Files">
        <VirtualRows list={list} rows={entries} show={show} />
        {!entries.length && <p class="notice">No file has that in its path.</p>}
      </nav>
    </div>
  );
}
