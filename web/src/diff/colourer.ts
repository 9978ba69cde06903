// The worker that colours syntax. A grammar can be slow on odd text, and the page must not wait.
import { common, createLowlight } from "lowlight";

import type { Colouring, Colours } from "./colours";

const lowlight = createLowlight(common);
lowlight.registerAlias({ ini: ["env", "cfg", "properties"], xml: ["vue", "svelte"], bash: ["bashrc"] });

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function colour(language: string, text: string): Colours {
  const lines: Colours = [[]];
  const walk = (node: Node, kind: string): void => {
    if (node.type === "element") {
      const names = node.properties.className;
      for (const child of node.children) walk(child, Array.isArray(names) ? String(names[0]) : kind);
    } else if (node.type === "text") {
      node.value.split("\n").forEach((part, i) => {
        if (i) lines.push([]);
        if (part) lines.at(-1)?.push([part.length, kind]);
      });
    }
  };
  if (lowlight.registered(language))
    for (const node of lowlight.highlight(language, text).children) walk(node, "");
  return lines;
}

addEventListener("message", ({ data: { language, texts } }: MessageEvent<Colouring>) => {
  postMessage(texts.map((text) => colour(language, text)));
});
