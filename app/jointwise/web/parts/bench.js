// The joint that the user is working on. It follows them between Try a joint and Design.

import { get } from "../api.js";
import { h } from "../dom.js";
import { rounded, span } from "../format.js";
import { numberIn, numberInput, select, textInput } from "./fields.js";
import { loadModel } from "./versions.js";

const OTHER = "\0";
const TOOL_WORDS = /(?<![a-z])(die|punch|anvil|rivet|tool|electrode|matrize|stempel|niet)/i;
const itemOf = (process) => `jointwise joint ${process.name}`;

export const putOnBench = (process, joint) => sessionStorage.setItem(itemOf(process), JSON.stringify(joint));

/** The live model with its trained `regions`, and the `joint` to start from. */
export async function loadBench(process) {
  const model = await loadModel(process);
  const { regions, linked } = await get(`${model.path}/domain`);
  const kept = JSON.parse(sessionStorage.getItem(itemOf(process)));
  return { ...model, regions, linked, joint: { ...typicalJoint(regions[0]), ...kept } };
}

const regionOf = ({ regions }, joint) =>
  regions.find(({ categories }) => Object.entries(categories).every(([name, label]) => joint[name] === label));

/** Shortened where that keeps a value within its range. */
function typicalJoint({ typical, ranges }) {
  const short = (value, range) => (range && within(rounded(value), range) ? rounded(value) : value);
  return Object.fromEntries(Object.entries(typical).map(([name, value]) => [name, short(value, ranges[name])]));
}

const within = (value, { min, max }) => min <= value && value <= max;

/** For the joint's own categories, if they were trained on. */
export const trainedRange = (bench, joint, name) => regionOf(bench, joint)?.ranges[name] ?? bench.card.inputs[name];

/** The inputs that an engineer is likeliest to choose: those named like a tool, else every number that varies. */
export function likelyTools(bench, joint) {
  const varied = bench.inputs.filter(({ name, kind }) => {
    const { min, max } = trainedRange(bench, joint, name);
    return kind === "number" && min < max && !bench.linked.includes(name);
  });
  const named = varied.filter(({ name }) => TOOL_WORDS.test(name));
  const isAngle = ({ name, unit }) => unit === "°" || /angle|winkel/i.test(name);
  return (named.length ? named : varied).sort((a, b) => isAngle(a) - isAngle(b));
}

/** For each input a `control`, and a `range` that says what was trained and whether the value is within it. */
export function jointControls(bench) {
  const entries = bench.inputs.map((input) => {
    const value = bench.joint[input.name];
    const make = input.kind === "category" ? categoryEntry : numberEntry;
    return { input, range: h("span.trained"), ...make(input, value, bench.card.inputs[input.name]) };
  });
  const read = (some = entries) => Object.fromEntries(some.map((entry) => [entry.input.name, entry.read()]));
  const categories = () => read(entries.filter(({ input }) => input.kind === "category"));

  function refresh() {
    const chosen = categories();
    const usable = entries.filter((entry) => entry.usable());
    for (const entry of entries) {
      const { name, kind } = entry.input;
      const trained = kind === "number" ? trainedRange(bench, chosen, name) : bench.card.inputs[name];
      const value = usable.includes(entry) ? entry.read() : null;
      const strays = value != null && !(trained.categories?.includes(value) ?? within(value, trained));
      entry.range.textContent = kind === "number" ? span(trained) : strays ? "never trained" : "";
      entry.range.classList.toggle("strays", strays);
    }
    putOnBench(bench.process, { ...bench.joint, ...read(usable) });
  }

  function write(joint) {
    for (const entry of entries) if (entry.input.name in joint) entry.write(joint[entry.input.name]);
    refresh();
  }

  /** What has one value for the chosen material, such as its strength, follows the material. */
  function followCategories() {
    const ranges = Object.entries(regionOf(bench, categories())?.ranges ?? {});
    write(Object.fromEntries(ranges.filter(([, { min, max }]) => min === max).map(([name, { min }]) => [name, min])));
  }

  for (const { control, input } of entries) {
    control.addEventListener("input", input.kind === "category" ? followCategories : refresh);
  }
  refresh();
  const reset = () => write(typicalJoint(regionOf(bench, categories()) ?? bench.regions[0]));
  const complete = () => entries.every((entry) => entry.usable());
  return { entries, read, write, reset, categories, complete };
}

function numberEntry({ name }, value) {
  const control = numberInput(value, { required: true, "aria-label": name });
  function write(given) {
    control.value = given;
    control.setCustomValidity("");
  }
  const usable = () => control.value.trim() !== "" && !control.validity.customError;
  return { control, write, usable, read: () => numberIn(control) };
}

function categoryEntry({ name }, value, { categories }) {
  const choice = select([...categories, [OTHER, "Another…"]], value, { "aria-label": name });
  const typed = textInput("", { required: true, "aria-label": `Another ${name}`, placeholder: "Its name" });
  const show = () => (typed.hidden = typed.disabled = choice.value !== OTHER);
  const read = () => (choice.value === OTHER ? typed.value.trim() : choice.value);
  function write(given) {
    [choice.value, typed.value] = categories.includes(given) ? [given, ""] : [OTHER, given];
    show();
  }
  choice.oninput = show;
  write(value);
  return { control: h("span.category", choice, typed), write, read, usable: () => read() !== "" };
}
