// A search's best settings, side by side.

import { addressOf, go } from "../../address.js";
import { save, send } from "../../api.js";
import { fill, h } from "../../dom.js";
import { chance, rounded, setting } from "../../format.js";
import { estimate, verdictMark } from "../../parts/answer.js";
import { putOnBench } from "../../parts/bench.js";
import { action, button, select } from "../../parts/fields.js";
import { card, figure, heading, table, text } from "../../parts/layout.js";
import { notice } from "../../parts/notices.js";

const SIDE_BY_SIDE = 4;

export function ranking(bench, { candidates, feasible, detail, study_id: id }, fixed) {
  const outcome = feasible
    ? notice("good", h("b", "A setting meets every limit. "), "The best comes first.")
    : notice("warning", h("b", detail), candidates.length > 0 && " These come closest.");
  if (!candidates.length) return card(null, outcome);
  const lines = linesOf(bench, candidates[0], fixed);
  const [shown, faults] = [h("div.ranking"), h("div")];
  function show(first) {
    const columns = candidates
      .slice(first, first + SIDE_BY_SIDE)
      .map((candidate, index) => figure(`${first + index + 1}.`, ([, cell]) => cell(candidate)));
    fill(shown, table([text("Rank", ([label]) => label), columns], lines));
  }
  show(0);
  const starts = candidates.map((_, index) => index).filter((index) => index % SIDE_BY_SIDE === 0);
  const pages = starts.map((first) => [
    first,
    `Ranks ${first + 1} to ${Math.min(first + SIDE_BY_SIDE, candidates.length)}`,
  ]);
  const pager = select(pages, 0, { "aria-label": "Ranks shown", onchange: () => show(Number(pager.value)) });
  async function download() {
    await save(await send("GET", `/studies/${id}`, { query: { format: "csv" } }), `${bench.process.name} tools.csv`);
  }
  const tools = h("div.row", pages.length > 1 && pager, action("Download as CSV", faults, download));
  return card(null, outcome, shown, tools, faults);
}

/** Each line is [label, cell(candidate)]. */
function linesOf({ process, inputs, outputs }, { tool }, fixed) {
  const extras = Object.keys(tool ?? {}).filter((key) => !inputs.some(({ name }) => name === key));
  function tryIt(candidate) {
    putOnBench(process, Object.fromEntries(inputs.map(({ name }) => [name, shortened(candidate, name, fixed)])));
    go(addressOf(process, "try", { check: 1 }));
  }
  return [
    ["Verdict", ({ verdict }) => verdictMark(verdict)],
    ["Chance of a good joint", ({ p_ok }) => chance(p_ok)],
    ...extras.map((key) => [key, (candidate) => h("b", setting(candidate.tool[key]))]),
    ...inputs
      .filter(({ name }) => !(name in fixed))
      .map((input) => [heading(input), (candidate) => h("b", setting(shortened(candidate, input.name, fixed)))]),
    ...outputs.map((output) => [heading(output), (candidate) => predicted(candidate.outputs[output.name])]),
    ["", (candidate) => button("Try it", () => tryIt(candidate))],
  ];
}

/** What was typed or stands in the catalogue keeps every digit. */
function shortened({ inputs, tool }, name, fixed) {
  const exact = typeof inputs[name] !== "number" || name in fixed || (tool && name in tool);
  return exact ? inputs[name] : rounded(inputs[name]);
}

const predicted = (output) =>
  output.probabilities ? output.value : h("span.plain", estimate({ ...output, unit: null }));
