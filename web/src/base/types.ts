// What the server sends. Any string may be an agent's: show it through text.tsx.

export interface Attempt {
  try: string;
  group: number;
  index: number;
  task: string;
  check: string | null;
  rank: number | null;
  // The rest comes once it has ended.
  result?: "passed" | "failed" | "timeout" | "error";
  status?: number | null;
  check_status?: number | null;
  seconds?: number;
  files?: number | null;
  added?: number | null;
  removed?: number | null;
  error?: string | null;
}

export interface Workspace {
  name: string;
  parent: string | null;
  created: string;
  changed: number | null;
  size: number;
  merged: boolean;
  unmerged: string | null;
  path: string;
  overlaps: { workspaces: string[]; paths: string[] }[];
  error: string | null;
  state: "idle" | "working" | "waiting" | "done" | "failed";
  waits_for: "prompt" | "approval" | null;
  exit_status: number | null;
  active: string | null;
  task: string | null;
  ports: { port: number; inner: number }[];
  comments: number;
  attempt: Attempt | null;
}

export interface ChangedFile {
  path: string;
  from: string | null;
  status: "A" | "D" | "M" | "R" | "T";
  old_mode: string | null;
  new_mode: string | null;
  masked: boolean;
  new: boolean;
  lockfile: boolean;
}

export interface Comparison {
  id: string;
  files: ChangedFile[];
  ignored: number;
  was_reviewed: boolean;
}

export type Verdict = "undecided" | "accepted" | "rejected";

/** Lines, and for each verdict pieces. */
export interface Count extends Record<Verdict, number> {
  added: number;
  removed: number;
  binary: boolean;
  viewed: boolean;
}

export interface Side {
  size: number;
  lines: number;
  ends: boolean;
  image: string | null;
  spans: { first: number; texts: string[] }[];
}

/** Lines count from 0. The optional members are a review's. */
export interface Piece {
  kind: "whole" | "rename" | "mode" | "lines";
  old_first: number;
  old_end: number;
  new_first: number;
  new_end: number;
  verdict?: Verdict;
  seen?: boolean;
  edit?: string | null;
  steps?: number[];
}

export interface Author {
  step: number;
  title: string;
  turn: number | null;
  prompt: string | null;
}

export interface FileChange {
  before: Side | null;
  after: Side | null;
  pieces: Piece[];
  binary: boolean;
  too_large: boolean;
  redacted: boolean;
  steps?: Author[];
}

export interface Finding {
  kind: "refused" | "held" | "conflict" | "left out" | "inherited" | "note";
  path: string;
  reason: string;
  files?: number[];
  hold?: number | null;
}

/** Of a merge, an undo or a restore. */
export interface Outcome {
  applied: boolean;
  files: { status: string; path: string }[];
  findings: Finding[];
  step: number | null;
}

export interface Remark {
  id: string;
  file: number | null;
  path: string | null;
  line: number | null;
  end_line: number | null;
  state: "current" | "changed" | "gone" | "file gone";
  quote: string | null;
  text: string;
  time: string;
  resolved: boolean;
  replies: { author: "person" | "agent"; text: string; time: string }[];
}
