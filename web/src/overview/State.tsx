import type { Workspace } from "../base/types";
import { Badge, type Tone } from "../base/widgets";

const TONES: Record<Workspace["state"], Tone> = {
  idle: "quiet",
  working: "info",
  waiting: "warn",
  done: "good",
  failed: "bad",
};

export function State({ workspace: { state, waits_for, exit_status } }: { workspace: Workspace }) {
  const detail =
    waits_for === "approval"
      ? " for approval"
      : state === "failed" && exit_status !== null
        ? ` with ${exit_status}`
        : "";
  return <Badge tone={TONES[state]}>{state + detail}</Badge>;
}
