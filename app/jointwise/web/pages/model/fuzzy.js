// The membership functions and rules of a fuzzy or neuro-fuzzy model.

import { addressOf } from "../../address.js";
import { list, pathOf } from "../../api.js";
import { plot } from "../../charts/plot.js";
import { fill, h } from "../../dom.js";
import { number, percent, titled } from "../../format.js";
import { field, select } from "../../parts/fields.js";
import { card, figure, heading, table, text } from "../../parts/layout.js";
import { empty, hint } from "../../parts/notices.js";
import { trainingForm } from "../../parts/training.js";
import { zoneName } from "./methods.js";

const STEPS = 80;
const PALETTE = ["#1f5fa8", "#b5651d", "#2a8c82", "#7b4fa3", "#55606c", "#b0447a", "#6b7d1f"];
// As plotly.js and CSS name them.
const DASHES = [
  ["solid", "solid"],
  ["dash", "dashed"],
  ["dot", "dotted"],
];

export function fuzzyView({ model }) {
  const zones = model.card.zones.length ? model.card.zones : [model.card];
  const ruled = zones.flatMap((zone) =>
    model.numbers
      .filter(({ name }) => zone.outputs[name].rules)
      .map((output) => ({
        output,
        zone,
        title: zones.length > 1 ? `${output.name}, for ${zoneName(zone)}` : output.name,
      })),
  );
  if (!ruled.length) return withoutRules(model);
  const shown = h("div.stack");
  const show = () => fill(shown, explain(model, ruled[choice.value]));
  const choice = select(
    ruled.map(({ title }, index) => [index, title]),
    0,
    { onchange: show },
  );
  show();
  return [h("div.row", field("Output", choice)), shown];
}

async function withoutRules({ process, card: own, numbers }) {
  const title = `Version ${own.version} has no fuzzy rules`;
  if (!numbers.length) return empty(title, "Fuzzy rules describe numeric outputs, and this process has none.");
  const cards = await list(pathOf(process, "/models"));
  const version = cards.find(({ outputs }) => Object.values(outputs).some(({ rules }) => rules))?.version;
  const offer = version
    ? h("a.button", { href: addressOf(process, "model/rules", { version }) }, `See the rules of version ${version}`)
    : trainingForm(process, { method: "fuzzy", page: "model/rules" });
  const about = "A fuzzy model explains itself as IF-THEN rules. Training one leaves the live version as it is.";
  return empty(title, about, offer);
}

function explain(model, { output, zone }) {
  const { rules, details } = zone.outputs[output.name];
  const inputs = model.inputs.filter(({ name }) => name in rules[0].if);
  const curvesOf = ({ name }) =>
    details.bells
      ? details.bells[name].map((bell) => [`About ${number(bell.c)}`, bellMembership(bell)])
      : rules.map((rule, index) => [`Rule ${index + 1}`, classMembership(rule.if[name], details)]);
  const charts = inputs.map((input) => membershipChart(input, zone.inputs[input.name], curvesOf(input)));
  const named = text("Rule", (_, index) => h("b.unbroken", !details.bells && swatch(index), index + 1));
  const perTerm = (names, cell, before = "") =>
    names.map((name) => {
      const input = inputs.find((each) => each.name === name);
      return figure(heading({ name, unit: input?.unit && before + input.unit }), (rule) => cell(rule, name, input));
    });
  const centres = perTerm(Object.keys(rules[0].if), (rule, name, input) =>
    (input ? number : percent)(rule.if[name].centre ?? rule.if[name].c),
  );
  const constant = figure("Constant", (rule) => number(rule.then.intercept, 4));
  const slopes = perTerm(Object.keys(rules[0].then.slopes), (rule, name) => number(rule.then.slopes[name], 4), "per ");
  return [
    card(
      "Membership functions",
      hint("How strongly each rule applies, from 0 to 1, as one input moves away from the rule's centre."),
      !details.bells &&
        h(
          "div.row",
          rules.map((_, index) => h("span.unbroken", swatch(index), `Rule ${index + 1}`)),
        ),
      h("div.thirds", charts),
    ),
    card(
      "Rules",
      h("h3", "IF the inputs are about"),
      h("div.dense", table([named, centres], rules)),
      h("h3", `THEN ${titled(output)} is the constant, plus each input times its factor`),
      h("div.dense", table([named, constant, slopes], rules)),
      hint(
        "The prediction blends the rules by their memberships. ",
        "A category counts as 1 where it holds and 0 elsewhere; under IF stands its share of the rule's runs.",
      ),
    ),
  ];
}

const bellMembership =
  ({ a, b, c }) =>
  (x) =>
    1 / (1 + Math.abs((x - c) / a) ** (2 * b));

/** Along one input alone, so that it is `b` at the class's borders. */
const classMembership =
  ({ centre, from, to }, { b, d }) =>
  (x) =>
    1 / (1 + (1 / b - 1) * ((x - centre) / ((x < centre ? from : to) - centre)) ** d);

const lineOf = (index) => ({
  color: PALETTE[index % PALETTE.length],
  dash: DASHES[index % DASHES.length][0],
  width: 1.5,
});
const swatch = (index) =>
  h("span.swatch", { style: { borderTop: `2px ${DASHES[index % DASHES.length][1]} ${lineOf(index).color}` } });

function membershipChart(input, { min, max }, curves) {
  const x = Array.from({ length: STEPS + 1 }, (_, step) => min + ((max - min) * step) / STEPS);
  const traces = curves.map(([name, membership], index) => {
    return { x, y: x.map(membership), text: name, hoverinfo: "text", mode: "lines", line: lineOf(index) };
  });
  const axes = { x: { title: titled(input) }, y: { range: [0, 1.05], dtick: 0.5 } };
  return plot(`Membership functions of ${input.name}`, traces, { ...axes, height: 170 });
}
