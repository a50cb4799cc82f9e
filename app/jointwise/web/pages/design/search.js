// The best tools or settings for a joint, from ranges, lists or a catalogue.

import { addressOf } from "../../address.js";
import { call, pathOf, Refusal } from "../../api.js";
import { fill, h } from "../../dom.js";
import { likelyTools, trainedRange } from "../../parts/bench.js";
import { dropZone, readingOptions } from "../../parts/files.js";
import { freedom, freedomColumns, gather } from "../../parts/freedom.js";
import { thresholdOf } from "../../parts/limit_fields.js";
import { empty, later, notice } from "../../parts/notices.js";
import { appliedLimits } from "../../parts/versions.js";
import { ranking } from "./ranking.js";

const CANDIDATES = 12;

const isLimited = (output) =>
  output.kind === "class"
    ? (output.ok ?? thresholdOf(output)) != null
    : Object.values(appliedLimits(output)).some((bound) => bound != null);

export function searchView(bench, controls) {
  const freedoms = controls.entries.map((entry) =>
    freedom(entry, () => trainedRange(bench, controls.categories(), entry.input.name), { catalogue: "Catalogue" }),
  );
  const tools = likelyTools(bench, controls.categories());
  for (const each of freedoms) if (tools.includes(each.input)) each.setMode("range");
  const catalogue = catalogueChoice(freedoms);
  const result = h("div");

  function changed() {
    for (const each of freedoms) each.follow();
    const limits = h("a.button", { href: addressOf(bench.process, "data/limits") }, "Set limits");
    const invitation = "Fix what is given, such as the sheets. Give a range or a list for what you may choose.";
    fill(
      result,
      bench.outputs.some(isLimited)
        ? empty("Find the tool with the best chance of a good joint", invitation)
        : empty("Set a limit first", "Without limits, no tool is better than another.", limits),
    );
  }

  async function search() {
    const fixed = gather(freedoms, (given) => given.fixed);
    const free = gather(freedoms, (given) => ("min" in given || "choices" in given ? given : undefined));
    const body = { fixed, free, count: CANDIDATES, version: bench.card.version };
    const found = await call("POST", pathOf(bench.process, "/studies/search"), { body, ...catalogue.upload() });
    return ranking(bench, found, fixed);
  }

  changed();
  return {
    result,
    changed,
    verb: "Search",
    submit: () => fill(result, later(search)),
    columns: freedomColumns(freedoms),
    more: catalogue.element,
  };
}

/** The inputs that the catalogue has columns for are taken from it. */
function catalogueChoice(freedoms) {
  let file;
  const said = h("div");
  const options = readingOptions(() => file && take(file));
  const key = (name) => name?.trim().toLowerCase();

  async function markColumns() {
    const { columns } = await call("POST", "/inspect", { file, query: options.query() }).catch(() => ({ columns: [] }));
    const titles = columns.flatMap(({ name, header }) => [key(name), key(header)]);
    const held = freedoms.filter(({ input }) => titles.includes(key(input.name)) || titles.includes(key(input.column)));
    for (const each of held) each.setMode("catalogue");
    return (
      !held.length && notice("warning", "Choose “Catalogue” above for each input that this table has a column for.")
    );
  }

  function take(chosen) {
    file = chosen;
    fill(said, later(markColumns)).dispatchEvent(new Event("input", { bubbles: true }));
  }

  function upload() {
    if (!freedoms.some(({ mode }) => mode.value === "catalogue")) return {};
    if (!file) throw new Refusal("Add your catalogue under “Choose among the tools that you own”.");
    return { file, query: options.query() };
  }

  const content = h("div.stack", dropZone("A catalogue: one tool a row", take), said, options.element);
  return { element: h("details", h("summary", "Choose among the tools that you own"), content), upload };
}
