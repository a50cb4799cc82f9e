// How an input may vary in a search or a plan: fixed, within a range, or among listed values.

import { Refusal } from "../api.js";
import { h } from "../dom.js";
import { parseNumber, rounded } from "../format.js";
import { checkedInput, numberIn, numberInput, select } from "./fields.js";
import { text } from "./layout.js";

// A comma may be a decimal mark, so it separates values only where a space follows it.
const parseList = (typed) =>
  typed
    .split(/[;\s]+|,\s+/)
    .filter(Boolean)
    .map(parseNumber);

/**
 * Around an `entry` of `jointControls`. `trained()` gives its range, which the bounds follow until they are edited.
 * `read()` gives {fixed}, {min, max} or {choices}, or nothing in a mode of `moreModes`.
 */
export function freedom({ input, control, read: readFixed }, trained, moreModes = {}) {
  const { name, kind, unit } = input;
  const modes = kind === "number" ? { fixed: "Fixed", range: "Range", list: "List" } : { fixed: "Fixed", any: "Any" };
  const mode = select({ ...modes, ...moreModes }, "fixed", { "aria-label": `How ${name} may vary`, oninput: show });
  const [low, high] = ["Lowest", "Highest"].map((end) =>
    numberInput("", { required: true, "aria-label": `${end} ${name}` }),
  );
  const values = checkedInput(parseList, "", {
    required: true,
    "aria-label": `Values of ${name}`,
    placeholder: "1.2; 1.4; 1.6",
  });
  // A disabled fieldset keeps the controls of the other modes out of the form's checks.
  const parts = {
    fixed: h("fieldset", control, unit),
    range: h("fieldset", { oninput: () => (edited = true) }, low, "to", high, unit),
    list: h("fieldset", values, unit),
  };
  let edited = false;

  function show() {
    for (const [own, part] of Object.entries(parts)) part.hidden = part.disabled = own !== mode.value;
  }

  function setRange({ min, max }) {
    [low.value, high.value] = [rounded(min), rounded(max)];
  }

  function setMode(chosen, range) {
    mode.value = chosen;
    if (range) setRange(range);
    edited ||= Boolean(range);
    show();
  }

  function read() {
    if (mode.value === "fixed") return { fixed: readFixed() };
    if (mode.value === "any") return { choices: trained().categories };
    if (mode.value === "list") return { choices: parseList(values.value) };
    if (mode.value !== "range") return {};
    const [min, max] = [low, high].map(numberIn);
    if (min > max) throw new Refusal(`The range of ${name} runs backwards. Put the lower value first.`);
    return { min, max };
  }

  const follow = () => kind === "number" && !edited && setRange(trained());
  follow();
  show();
  return { input, mode, cell: Object.values(parts), read, setMode, follow };
}

/** By input name, what `pick` takes from each freedom that has it. */
export const gather = (freedoms, pick) =>
  Object.fromEntries(
    freedoms.map((each) => [each.input.name, pick(each.read())]).filter(([, got]) => got !== undefined),
  );

export function freedomColumns(freedoms) {
  const of = (entry) => freedoms.find(({ input }) => input === entry.input);
  return [text("May be", (entry) => of(entry).mode), text("Value", (entry) => of(entry).cell)];
}
