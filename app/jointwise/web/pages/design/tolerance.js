// What the inputs' scatter does to each output: histograms, Cpk and rejects.

import { pathOf, post, Refusal } from "../../api.js";
import { COLOURS, limitRules, plot } from "../../charts/plot.js";
import { fill, h } from "../../dom.js";
import { chance, count, errorSize, fixed, percent, rounded, titled, toSpread, withUnit } from "../../format.js";
import { trainedRange } from "../../parts/bench.js";
import { field, numberIn, numberInput, select } from "../../parts/fields.js";
import { valueColumn } from "../../parts/joint_form.js";
import { breakable, card, facts, text } from "../../parts/layout.js";
import { empty, hint, later, notice } from "../../parts/notices.js";
import { appliedLimits } from "../../parts/versions.js";

const SUGGESTED_SHARE_OF_RANGE = 0.02;
const CAUSES_SHOWN = 4;
const DISTRIBUTIONS = { normal: "Normal: the tolerance is 3σ", uniform: "Even within the tolerance" };

export function toleranceView(bench, controls) {
  const item = `jointwise tolerances ${bench.process.name}`;
  const kept = JSON.parse(sessionStorage.getItem(item)) ?? {};
  const boxes = new Map(
    bench.inputs
      .filter(({ kind }) => kind === "number")
      .map(({ name }) => [
        name,
        numberInput(kept[name] ?? suggested(bench, name), { "aria-label": `Tolerance of ${name}` }),
      ]),
  );
  const distribution = select(DISTRIBUTIONS);
  const result = h("div");
  const invitation =
    `The tolerances start at ${percent(SUGGESTED_SHARE_OF_RANGE)} of each trained range. ` +
    "Put in those of your drawings.";
  const changed = () => fill(result, empty("See how much scatter the joint can take", invitation));

  async function study() {
    const given = [...boxes].map(([name, box]) => [name, Math.abs(numberIn(box))]);
    sessionStorage.setItem(item, JSON.stringify(Object.fromEntries(given)));
    const scatter = given
      .filter(([, size]) => size)
      .map(([name, tolerance]) => [name, { tolerance, distribution: distribution.value }]);
    if (!scatter.length) throw new Refusal("Give at least one input a tolerance.");
    const request = { inputs: controls.read(), scatter: Object.fromEntries(scatter), version: bench.card.version };
    return findings(bench, await post(pathOf(bench.process, "/studies/tolerance"), request));
  }

  changed();
  return {
    result,
    changed,
    verb: "Simulate the scatter",
    submit: () => fill(result, later(study)),
    columns: [
      valueColumn,
      text(
        "Tolerance",
        ({ input }) => boxes.has(input.name) && h("span.with-unit", "±", boxes.get(input.name), input.unit),
      ),
    ],
    more: field("Distribution", distribution),
  };
}

function suggested(bench, name) {
  const { min, max } = trainedRange(bench, bench.joint, name);
  return bench.linked.includes(name) ? 0 : rounded(SUGGESTED_SHARE_OF_RANGE * (max - min), 1);
}

function findings({ outputs }, { p_ok, share_outside, outputs: found }) {
  const outside = `${percent(share_outside)} of the joints fall outside the trained region, so count as not good.`;
  if (share_outside === 1) return notice("warning", h("b", "Cannot decide. "), outside);
  const overall =
    p_ok == null
      ? "No limits are set, so there is no Cpk."
      : [h("b", `Chance of a good joint: ${chance(p_ok)}`), ", with scatter and the model's error."];
  return [
    notice(share_outside > 0 ? "warning" : "info", overall, share_outside > 0 && h("div", outside)),
    outputs.map((output) => (output.kind === "class" ? ofClass : ofNumber)(output, found[output.name])),
    hint(
      "The histogram and σ show the inputs' scatter alone. The rejects count the model's own error too, ",
      "its rare large misses included, so they can be higher than a Cpk suggests.",
    ),
  ];
}

const rejects = (ppm) => ppm != null && ["Rejects", ppm < 1 ? "< 1 ppm" : `${count(Math.round(rounded(ppm, 2)))} ppm`];

function ofNumber(output, own) {
  if (!own.histogram) return card(output.name, hint("The model has no prediction here."));
  const figures = facts([
    ["Mean", withUnit(toSpread(own.mean, own.sd), output.unit)],
    ["σ", errorSize(own.sd, output.unit)],
    own.cpk != null && ["Cpk of scatter", fixed(own.cpk, 2)],
    own.cpk_with_model_error != null && ["Cpk with model error", fixed(own.cpk_with_model_error, 2)],
    rejects(own.ppm),
  ]);
  return card(output.name, figures, h("div.beside", histogram(output, own.histogram), causes(own)));
}

function ofClass(output, own) {
  const labels = Object.entries(own.probabilities).map(([label, share]) => [`Predicted ${label}`, chance(share)]);
  return card(output.name, facts([...labels, rejects(own.ppm)]), causes(own));
}

function causes({ variance_shares: shares }) {
  const largest = Object.entries(shares)
    .filter(([, share]) => share >= 0.01)
    .sort(([, a], [, b]) => b - a);
  const bars = largest
    .slice(0, CAUSES_SHOWN)
    .map(([name, share]) => h("li", h("b", percent(Math.min(share, 1))), h("span", breakable(name))));
  return h("div", bars.length > 0 && hint("The scatter comes from"), h("ul.causes", bars));
}

function histogram(output, { edges, counts }) {
  const total = counts.reduce((sum, each) => sum + each, 0);
  const limits = appliedLimits(output);
  const marks = [edges[0], edges.at(-1), limits.min, limits.max].filter((mark) => mark != null);
  const [low, high] = [Math.min(...marks), Math.max(...marks)];
  const bars = {
    type: "bar",
    x: counts.map((_, bin) => (edges[bin] + edges[bin + 1]) / 2),
    y: counts.map((each) => each / total),
    width: counts.length > 1 ? edges[1] - edges[0] : (high - low) / 100,
    marker: { color: COLOURS.model },
    hoverinfo: "x+y",
  };
  return plot(`Histogram of ${output.name}`, [bars], {
    x: { title: titled(output), range: [low - 0.08 * (high - low), high + 0.15 * (high - low)] },
    y: { tickformat: ".0%" },
    shapes: limitRules("x", limits),
    height: 160,
  });
}
