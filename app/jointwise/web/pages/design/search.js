// The best tools or settings for a joint, from ranges, lists or a catalogue.

import { addressOf, go } from "../../address.js";
import { call, pathOf, save, send } from "../../api.js";
import { fill, h } from "../../dom.js";
import { chance, rounded, setting } from "../../format.js";
import { estimate, verdictMark } from "../../parts/answer.js";
import { likelyTools, putOnBench, trainedRange } from "../../parts/bench.js";
import { action, button } from "../../parts/fields.js";
import { dropZone } from "../../parts/files.js";
import { freedom, freedomColumns, gather } from "../../parts/freedom.js";
import { card, figure, heading, table, text } from "../../parts/layout.js";
import { thresholdOf } from "../../parts/limit_fields.js";
import { empty, hint, later, notice } from "../../parts/notices.js";
import { appliedLimits } from "../../parts/versions.js";

const CANDIDATES = 8;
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
    const found = await call("POST", pathOf(bench.process, "/studies/search"), { body, file: catalogue.file() });
    return findings(bench, found, fixed);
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
  let chosen;
  const said = h("div");
  const sameName = (a, b) => a?.trim().toLowerCase() === b.trim().toLowerCase();
  async function take(file) {
    chosen = file;
    const { columns } = await call("POST", "/inspect", { file });
    const held = ({ input }) =>
      columns.some(({ name, header }) =>
        [name, header].some((own) => sameName(input.name, own) || sameName(input.column, own)),
      );
    const taken = freedoms.filter(held);
    for (const each of taken) each.setMode("catalogue");
    return !taken.length && notice("warning", "No column of this table is named like an input.");
  }
  const zone = dropZone("A catalogue: one tool a row", (file) => fill(said, later(take, file)));
  const element = h("details", h("summary", "Choose among the tools that you own"), zone, said);
  return { element, file: () => (freedoms.some(({ mode }) => mode.value === "catalogue") ? chosen : undefined) };
}

function findings(bench, found, fixed) {
  const { process, inputs, outputs } = bench;
  const { candidates, feasible, detail } = found;
  const outcome = feasible
    ? notice("good", h("b", "There are settings that meet every limit. "), "The best comes first.")
    : notice("warning", h("b", detail), candidates.length > 0 && " These come closest.");
  if (!candidates.length) return card(null, outcome);
  const extras = Object.keys(candidates[0].tool ?? {}).filter((key) => !inputs.some(({ name }) => name === key));
  const ranked = (own) => candidates.map((candidate, index) => figure(`${index + 1}.`, (line) => own(line, candidate)));
  const lines = [
    ["Verdict", ({ verdict }) => verdictMark(verdict)],
    ["Chance of a good joint", ({ p_ok }) => chance(p_ok)],
    ...extras.map((key) => [key, ({ tool }) => h("b", setting(tool[key]))]),
    ...inputs
      .filter(({ name }) => !(name in fixed))
      .map((input) => [heading(input), (candidate) => h("b", setting(shortened(candidate, input.name, fixed)))]),
    ...outputs.map((output) => [heading(output), (candidate) => predicted(candidate.outputs[output.name])]),
    ["", (candidate) => button("Try it", () => tryIt(candidate))],
  ];
  function tryIt(candidate) {
    putOnBench(process, Object.fromEntries(inputs.map(({ name }) => [name, shortened(candidate, name, fixed)])));
    go(addressOf(process, "try", { check: 1 }));
  }
  const faults = h("div");
  const download = async () =>
    save(await send("GET", `/studies/${found.study_id}`, { query: { format: "csv" } }), `${process.name} tools.csv`);
  return card(
    null,
    outcome,
    h(
      "div.ranking",
      table([text("Rank", ([label]) => label), ranked(([, show], candidate) => show(candidate))], lines),
    ),
    h(
      "div.row.spread",
      hint("Settings outside the trained region are never offered."),
      action("Download as CSV", faults, download),
    ),
    faults,
  );
}

/** What was typed or stands in the catalogue keeps every digit. */
function shortened({ inputs, tool }, name, fixed) {
  const exact = typeof inputs[name] !== "number" || name in fixed || (tool && name in tool);
  return exact ? inputs[name] : rounded(inputs[name]);
}

const predicted = (output) =>
  output.probabilities ? output.value : h("span.plain", estimate({ ...output, unit: null }));
