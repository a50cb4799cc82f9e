// Form controls, and forms and buttons that show their own waiting and errors.

import { fill, h } from "../dom.js";
import { parseNumber } from "../format.js";
import { fault } from "./notices.js";

export function field(label, control, help) {
  // Otherwise the help, and a list's chosen entry, would be read out as part of the name.
  control.setAttribute("aria-label", label);
  return h("label.field", h("span", label), control, help && h("small", help));
}

export const tick = (label, box) => h("label.tick", box, label);
export const checkbox = (checked, properties) => h("input", { type: "checkbox", checked, ...properties });
export const textInput = (value, properties) =>
  h("input", { type: "text", value: value ?? "", autocomplete: "off", maxLength: 200, ...properties });

/** `options` maps values to labels, or lists values that are their own labels. */
export function select(options, chosen, properties) {
  const pairs = Array.isArray(options)
    ? options.map((each) => (Array.isArray(each) ? each : [each, each]))
    : Object.entries(options);
  const items = pairs.map(([value, label]) =>
    h("option", { value, selected: String(value) === String(chosen) }, label),
  );
  return h("select", properties ?? {}, items);
}

/** A text box that refuses what `parse` throws on, in the words of the error. */
export function checkedInput(parse, value, properties) {
  const input = textInput(value, properties);
  input.addEventListener("input", () => {
    try {
      parse(input.value);
      input.setCustomValidity("");
    } catch (error) {
      input.setCustomValidity(error.message);
    }
  });
  return input;
}

// Not `type="number"`, which drops a decimal comma in some languages and changes its value under the mouse wheel.
export const numberInput = (value, properties) =>
  checkedInput(parseNumber, value, { className: "number", inputMode: "decimal", ...properties });

export const numberIn = (input) => parseNumber(input.value);

/** Runs `work` once at a time, with any error put in `faults`. */
async function attempt(owner, faults, work) {
  if (owner.hasAttribute("aria-busy")) return;
  owner.setAttribute("aria-busy", true);
  fill(faults);
  try {
    await work();
  } catch (error) {
    fill(faults, fault(error)).scrollIntoView({ block: "nearest" });
  } finally {
    owner.removeAttribute("aria-busy");
  }
}

export function form(submit, ...content) {
  const faults = h("div");
  const element = h("form.stack", content, faults);
  element.querySelector(".pinned")?.before(faults);
  element.onsubmit = (event) => {
    event.preventDefault();
    attempt(element, faults, submit);
  };
  return element;
}

export const submitButton = (label) => h("button.primary", { type: "submit" }, label);
export const button = (label, onclick, properties) => h("button", { type: "button", onclick, ...properties }, label);

/** A button for work that takes a while. */
export function action(label, faults, work, properties) {
  const element = button(label, () => attempt(element, faults, work), properties);
  return element;
}

/** Opens a modal box around what `content(close)` gives. */
export function dialog(title, content) {
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() });
  const close = () => box.close();
  fill(box, h("div.stack", h("h2", title), content(close)));
  document.body.append(box);
  box.showModal();
  return box;
}

/** Asks before doing `work`, and stays open if that fails. */
export const confirmation = (title, content, label, work) =>
  dialog(title, (close) =>
    form(() => work().then(close), content, h("div.row", submitButton(label), button("Cancel", close))),
  );
