// Waiting, empty and error states, and remarks.

import { Refusal } from "../api.js";
import { fill, h } from "../dom.js";
import { sentence } from "../format.js";
import { inPlainWords } from "../words.js";

const SHOWN_AT_ONCE = 4;

/** `tone` is info, good, warning or error. */
export const notice = (tone, ...content) =>
  h(`div.notice.${tone}`, { role: tone === "error" ? "alert" : undefined }, h("div", content));

export function fault(error) {
  if (error instanceof Refusal) return notice("error", error.message);
  console.error(error);
  return notice("error", `The page ran into a fault: ${sentence(error.message)} Reload it to try again.`);
}

export function warnings(given) {
  const texts = given.map(inPlainWords);
  if (!texts.length) return null;
  const items = (some) =>
    h(
      "ul",
      some.map((text) => h("li", text)),
    );
  const rest = texts.slice(SHOWN_AT_ONCE);
  return notice(
    "warning",
    texts.length === 1 ? texts[0] : items(texts.slice(0, SHOWN_AT_ONCE)),
    rest.length > 0 && h("details", h("summary", `${rest.length} more`), items(rest)),
  );
}

export const empty = (title, text, ...actions) =>
  h("div.empty", h("h2", title), h("p", text), actions.length > 0 && h("div.row", actions));

export const hint = (...content) => h("p.hint", content);

export const syntheticMark = () =>
  h("span.tag.synthetic", { title: "Made-up data. Never design a joint with it." }, "Synthetic data");

/** Stands in for what `make(...given)` will build, or for its error. */
export function later(make, ...given) {
  const place = h("div.stack", { "aria-busy": true }, h("p.waiting", "Working…"));
  new Promise((resolve) => resolve(make(...given)))
    .catch(fault)
    .then((content) => fill(place, content).removeAttribute("aria-busy"));
  return place;
}
