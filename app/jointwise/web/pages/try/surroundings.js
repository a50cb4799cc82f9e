// The form's joint with one input varied, or two.

import { pathOf, post } from "../../api.js";
import { processWindow, sweepChart, verdictStrip } from "../../charts/grids.js";
import { fill, h } from "../../dom.js";
import { percent, rounded } from "../../format.js";
import { likelyTools, trainedRange } from "../../parts/bench.js";
import { field, select } from "../../parts/fields.js";
import { card } from "../../parts/layout.js";
import { empty, hint, later } from "../../parts/notices.js";

const SWEEP_STEPS = 41;
const WINDOW_STEPS = 25;

/** `draw(joint, inputs, redraw)` is given one input for each of `labels`. */
function varying(bench, controls, labels, draw) {
  const tools = likelyTools(bench, controls.categories());
  const likeliestFirst = [...new Set([...tools, ...bench.inputs])];
  const names = bench.inputs.map(({ name }) => name);
  const choices = labels.map((_, index) => select(names, likeliestFirst[index]?.name));
  const charts = h("div");
  function submit() {
    const inputs = choices.map((choice) => bench.inputs.find(({ name }) => name === choice.value));
    if (!controls.complete()) changed();
    else if (new Set(inputs).size < inputs.length) fill(charts, empty("Choose two different inputs"));
    else fill(charts, later(draw, controls.read(), inputs, submit));
  }
  const changed = () => fill(charts, empty("The inputs have changed", "Press “Draw” to see the charts for them."));
  submit();
  const chooser = h(
    "div.row",
    { onchange: submit },
    labels.map((label, index) => field(label, choices[index])),
  );
  return { result: card(null, chooser, charts), verb: "Draw", submit, changed };
}

function axis(bench, joint, { name, kind }, steps) {
  if (kind === "category") return { input: name };
  const own = trainedRange(bench, joint, name);
  const { min, max } = own.min < own.max ? own : bench.card.inputs[name];
  return { input: name, min: Math.min(min, joint[name]), max: Math.max(max, joint[name]), steps };
}

const study = ({ process, card: own }, kind, request) =>
  post(pathOf(process, `/studies/${kind}`), { version: own.version, ...request });

export const sweepView = (bench, controls) =>
  varying(bench, controls, ["Vary"], async (joint, [input]) => {
    const grid = await study(bench, "sweep", { inputs: joint, x: axis(bench, joint, input, SWEEP_STEPS) });
    const chart = (output) => h("div", h("h3", output.name), sweepChart(grid, input, output, joint[input.name]));
    return [
      verdictStrip(grid, input, bench.outputs),
      h(bench.outputs.length > 1 ? "div.halves" : "div", bench.outputs.map(chart)),
      hint(
        bench.numbers.length > 0 && `The band is the ${percent(bench.process.confidence)} interval. `,
        "The dotted line is your joint. Nothing is drawn outside the trained region.",
      ),
    ];
  });

export const windowView = (bench, controls) =>
  varying(bench, controls, ["Across", "Up"], async (joint, inputs, redraw) => {
    const [x, y] = inputs.map((input) => axis(bench, joint, input, WINDOW_STEPS));
    const grid = await study(bench, "map", { inputs: joint, x, y });
    function moveTo(setting) {
      const short = (value) => (typeof value === "number" ? rounded(value) : value);
      controls.write(Object.fromEntries(Object.entries(setting).map(([name, value]) => [name, short(value)])));
      redraw();
    }
    return [
      processWindow(grid, inputs, bench.outputs, joint, moveTo),
      hint("The other inputs stay as in the form. Click a point to move your joint there."),
    ];
  });
