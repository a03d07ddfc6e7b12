// Which view is shown. It is in the URL's fragment, so every view can be bookmarked.

import { signal } from "@preact/signals";

export interface Route {
  view: "new" | "queries" | "streams" | "sensors";
  name?: string;
}

function current(): Route {
  const [view, name] = location.hash.slice(2).split("/");
  if (view !== "queries" && view !== "streams" && view !== "sensors") return { view: "new" };
  try {
    return { view, name: name ? decodeURIComponent(name) : undefined };
  } catch {
    return { view, name };
  }
}

export const route = signal(current());

addEventListener("hashchange", () => {
  route.value = current();
});

export function linkTo(view: Route["view"], name?: string): string {
  return name === undefined ? `#/${view}` : `#/${view}/${encodeURIComponent(name)}`;
}

export function goTo(view: Route["view"], name?: string): void {
  location.hash = linkTo(view, name);
}
