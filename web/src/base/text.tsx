// Text that an agent may have written, and figures as people read them.
import type { ComponentChild } from "preact";

// What draws nothing, passes for a space, or turns text around. An emoji keeps its one selector.
const UNSEEN = /((?![ \t\n]|(?<=\p{Extended_Pictographic})\uFE0F)[\p{C}\p{Z}\p{DI}\u2800])/u;

const codeOf = (character: string) =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;

export function revealed(text: string): ComponentChild[] {
  return text.split(UNSEEN).map((part, i) => (i % 2 ? <span class="unseen">{codeOf(part)}</span> : part));
}

/** For an attribute or a title. */
export function plain(text: string): string {
  return text
    .split(UNSEEN)
    .map((part, i) => (i % 2 ? `<${codeOf(part)}>` : part))
    .join("");
}

export function Text({ children }: { children: string }) {
  return <bdi dir="ltr">{revealed(children)}</bdi>;
}

/** In a path a line break or a tab is as odd as the rest. */
export function Path({ children }: { children: string }) {
  const parts = children.split(/([\t\n])/);
  return (
    <bdi dir="ltr" class="path">
      {parts.map((part, i) => (i % 2 ? <span class="unseen">{codeOf(part)}</span> : revealed(part)))}
    </bdi>
  );
}

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  const units = ["bytes", "KiB", "MiB", "GiB"];
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${units[power] ?? ""}`;
}

const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function Ago({ time }: { time: string }) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const unit = UNITS.find(([, length]) => seconds >= length);
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {unit ? `${counted(Math.floor(seconds / unit[1]), unit[0])} ago` : "just now"}
    </time>
  );
}

export function Lines({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="lines">
      {added > 0 && <span class="good">+{added.toLocaleString("en")}</span>}{" "}
      {removed > 0 && <span class="bad">−{removed.toLocaleString("en")}</span>}
    </span>
  );
}
