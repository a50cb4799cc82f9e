// Editing what makes an output acceptable.

import { Refusal } from "../api.js";
import { h } from "../dom.js";
import { listed, quantity } from "../format.js";
import { checkbox, numberIn, numberInput, tick } from "./fields.js";

/** A lowest and a highest value, either of which may be empty. `read()` gives null for neither. */
export function boundFields(what, given, unit) {
  const [low, high] = [
    ["Lowest", "min"],
    ["Highest", "max"],
  ].map(([end, side]) => numberInput(given?.[side], { "aria-label": `${end} ${what}`, placeholder: side }));
  function read() {
    const [min, max] = [low, high].map(numberIn);
    if (min != null && max != null && min > max) throw new Refusal(`The lowest ${what} is above the highest.`);
    return min == null && max == null ? null : { min, max };
  }
  return { element: h("span.with-unit", low, "to", high, unit), read };
}

/** A tick for each label of a class output. `read()` gives the good ones, or null for none. */
export function goodLabels(labels, given) {
  const same = (a, b) => String(a).toLowerCase() === String(b).toLowerCase();
  const every = [...labels, ...(given ?? []).filter((good) => !labels.some((label) => same(label, good)))];
  const boxes = every.map((label) => checkbox(Boolean(given?.some((good) => same(label, good)))));
  function read() {
    const good = every.filter((_, index) => boxes[index].checked);
    return good.length ? good : null;
  }
  return {
    element: h(
      "span.row",
      every.map((label, index) => tick(String(label), boxes[index])),
    ),
    read,
  };
}

export const thresholdOf = (output) => output.defect_above ?? output.defect_below;

/** What a class output accepts, in words. */
export function classRule(output) {
  const threshold = thresholdOf(output);
  if (threshold == null) return output.ok ? listed(output.ok.map(String)) : "none";
  const shown = (value) => quantity(value, output.unit, 6);
  const value = threshold.values
    ? Object.entries(threshold.values)
        .map(([label, own]) => `${shown(own)} for ${label}`)
        .join(", ")
    : shown(threshold);
  return `${output.column ?? output.name} ${output.defect_above == null ? "≥" : "≤"} ${value}`;
}
