import { useLayoutEffect, useRef } from "preact/hooks";

import { shortcuts } from "./store";

/** These may be held down. No other is, since it may decide what has not been read. */
const MOVES = "jkJK[]";

/** Single keys, unless the person is typing or has a dialog open. */
export function useKeys(keys: Record<string, (() => void) | undefined>): void {
  const latest = useRef(keys);
  latest.current = keys;
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const act = Object.hasOwn(latest.current, event.key) ? latest.current[event.key] : undefined;
      const types =
        event.target instanceof Element &&
        event.target.closest("textarea, select, input:not([type=checkbox], [type=radio])");
      const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
      if (!act || types || isChord || shortcuts.value === "off" || document.querySelector("dialog[open]"))
        return;
      event.preventDefault();
      if (!event.repeat || MOVES.includes(event.key)) act();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}
