// The address is the page's state: what is shown survives a reload and the back button.
import type { ComponentProps } from "preact";

import { Store, useStore } from "./store";

const here = () => location.pathname + location.search;
const address = new Store(here());
addEventListener("popstate", () => address.set(here()));

export function useAddress(): { parts: string[]; query: URLSearchParams } {
  const url = new URL(useStore(address), location.origin);
  return { parts: url.pathname.split("/").filter(Boolean).map(canonical), query: url.searchParams };
}

export function go(href: string): void {
  if (href !== here()) history.pushState(null, "", href);
  address.set(here());
}

/** The present address, with these members of its query changed. */
export function withQuery(changes: Record<string, string | null>): string {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes))
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  return url.pathname + url.search;
}

function canonical(part: string): string {
  return part.replace(/%[\da-f]{2}|[^\w.~-]/gi, (found) =>
    found.length > 1 ? found.toUpperCase() : `%${found.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** A workspace's name as part of an address. The server writes a byte that is no UTF-8 as \xNN. */
export const slug = (name: string): string => canonical(encodeURIComponent(name).replaceAll("%5Cx", "%"));

export function Link({ href, ...rest }: Omit<ComponentProps<"a">, "role"> & { href: string }) {
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(href);
  };
  return <a href={href} onClick={follow} {...rest} />;
}
