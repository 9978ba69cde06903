// Long lists, of which only the rows near the visible ones are in the page.
import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { ComponentChildren, RefObject } from "preact";
import { useCallback, useLayoutEffect, useState } from "preact/hooks";

export type VirtualList = Virtualizer<HTMLElement, HTMLElement>;

/** Which of many rows are near the visible part of `scroller`. */
export function useVirtual<T extends { key: string }>(
  rows: T[],
  scroller: RefObject<HTMLElement | null>,
  height: (row: T | undefined) => number,
): VirtualList {
  const [, setFrame] = useState(0);
  const options = {
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (i: number) => height(rows[i]),
    getItemKey: useCallback((i: number) => rows[i]?.key ?? i, [rows]),
    overscan: 20,
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    onChange: () => setFrame((frame) => frame + 1),
  };
  const [list] = useState((): VirtualList => new Virtualizer(options));
  list.setOptions(options);
  useLayoutEffect(() => list._didMount(), [list]);
  useLayoutEffect(() => list._willUpdate());
  return list;
}

/** The rows that a virtual list has chosen, at their places. */
export function VirtualRows<T>(props: { list: VirtualList; rows: T[]; show: (row: T) => ComponentChildren }) {
  const items = props.list.getVirtualItems();
  return (
    <div style={{ height: `${props.list.getTotalSize()}px` }}>
      <div style={{ transform: `translateY(${items[0]?.start ?? 0}px)` }}>
        {items.map(({ key, index }) => {
          const row = props.rows[index];
          return (
            <div key={key} class="row" data-index={index} ref={props.list.measureElement}>
              {row !== undefined && props.show(row)}
            </div>
          );
        })}
      </div>
    </div>
  );
}
