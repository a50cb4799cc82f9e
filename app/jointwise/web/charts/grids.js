// Sweeps over one input, and the process window over two.

import { chance, quantity, setting, titled } from "../format.js";
import { appliedLimits } from "../parts/versions.js";
import { DOMAIN, VERDICTS } from "../words.js";
import { band, COLOURS, limitRules, plot, rule } from "./plot.js";

const CELLS = {
  ok: { name: VERDICTS.ok.word, fill: "#bfe3cc", symbol: "circle", color: COLOURS.ok },
  not_decidable: { name: VERDICTS.not_decidable.word, fill: "#fdeec4", symbol: "triangle-up-open", color: "#8a6100" },
  not_ok: { name: VERDICTS.not_ok.word, fill: "#f6cfcc", symbol: "x", color: COLOURS.not_ok },
  undefined: { name: VERDICTS.undefined.word, fill: "#ffffff", symbol: "square-open", color: COLOURS.muted },
  outside: { name: DOMAIN.outside, fill: "#e4e8ec", symbol: "line-ew-open", color: COLOURS.muted },
};

const kindOf = (grid, row) => (grid.domain.status[row] === "outside" ? "outside" : grid.verdict[row]);
const axisOf = (input) => ({ title: titled(input), type: input.kind === "category" ? "category" : "linear" });

function describe(grid, inputs, outputs, row) {
  const kind = kindOf(grid, row);
  const said = ({ name, unit }, value) => `${name}: ${typeof value === "number" ? quantity(value, unit, 4) : value}`;
  return [
    CELLS[kind].name + (grid.p_ok[row] == null ? "" : ` (chance of a good joint ${chance(grid.p_ok[row])})`),
    ...inputs.map((input) => said(input, grid.inputs[input.name][row])),
    ...(kind === "outside" ? [] : outputs.map((output) => said(output, grid.outputs[output.name].value[row]))),
  ].join("\n");
}

/** One trace of signs for each verdict, so that the chart reads without colour. */
function signs(grid, x, y, text, size) {
  return Object.entries(CELLS).flatMap(([kind, { name, symbol, color }]) => {
    const own = (column) => column.filter((_, row) => kindOf(grid, row) === kind);
    const trace = { x: own(x), y: own(y), text: own(text), name, marker: { symbol, color, size } };
    const customdata = own(x.map((_, row) => row));
    return trace.x.length ? [{ ...trace, customdata, mode: "markers", hoverinfo: "text" }] : [];
  });
}

export function verdictStrip(grid, input, outputs) {
  const x = grid.inputs[input.name];
  const text = x.map((_, row) => describe(grid, [input], outputs, row));
  return plot(
    `The verdict along ${input.name}`,
    signs(
      grid,
      x,
      x.map(() => 0),
      text,
      9,
    ),
    {
      x: axisOf(input),
      y: { visible: false, fixedrange: true },
      height: 124,
      showlegend: true,
    },
  );
}

/** Nothing is drawn where the model would only extrapolate. */
export function sweepChart(grid, input, output, now) {
  const own = grid.outputs[output.name];
  const x = grid.inputs[input.name];
  const trusted = (row) => ![grid.domain, own.domain].some((domain) => domain?.status[row] === "outside");
  const masked = (column) => column.map((value, row) => (trusted(row) ? value : null));
  const stepped = input.kind === "category";
  const line = (y, name, more) => ({ x, y: masked(y), name, mode: stepped ? "markers" : "lines", ...more });
  const shapes = stepped ? [] : [rule("x", now, { color: COLOURS.muted, width: 1, dash: "dot" })];
  const label = `${output.name} along ${input.name}`;
  if (own.probabilities) {
    const traces = Object.entries(own.probabilities).map(([name, shares], index) =>
      line(shares, name, { line: { dash: ["solid", "dash", "dot", "dashdot"][index % 4] } }),
    );
    const y = { title: "Chance", tickformat: ".0%", range: [-0.03, 1.03] };
    return plot(label, traces, { x: axisOf(input), y, shapes, showlegend: true, height: 220 });
  }
  const reach = own.upper.map((upper, row) => upper && upper - own.value[row]);
  const stretches = stepped ? [] : stretchesWhere(x.map((_, row) => trusted(row)));
  const traces = [
    ...stretches.flatMap((range) => band(...[x, own.lower, own.upper].map((column) => column.slice(...range)))),
    line(own.value, output.name, {
      line: { color: COLOURS.model },
      error_y: { visible: stepped, array: reach, color: COLOURS.model },
      text: x.map((_, row) => describe(grid, [input], [output], row)),
      hoverinfo: "text",
    }),
  ];
  shapes.push(...limitRules("y", appliedLimits(output)));
  const range = stepped ? undefined : [x[0], x.at(-1)];
  return plot(label, traces, { x: { ...axisOf(input), range }, y: { title: output.unit }, shapes, height: 220 });
}

/** The [start, end) of each run of true flags. */
function stretchesWhere(flags) {
  const edges = [...flags, false].flatMap((flag, row) => (flag !== (flags[row - 1] ?? false) ? [row] : []));
  return edges.flatMap((edge, index) => (index % 2 ? [[edges[index - 1], edge]] : []));
}

export function processWindow(grid, [across, up], outputs, joint, picked) {
  const [x, y] = [across, up].map(({ name }) => grid.inputs[name]);
  const kinds = Object.keys(CELLS);
  const background = {
    type: "heatmap",
    x,
    y,
    z: x.map((_, row) => kinds.indexOf(kindOf(grid, row))),
    zmin: 0,
    zmax: kinds.length - 1,
    colorscale: kinds.map((kind, index) => [index / (kinds.length - 1), CELLS[kind].fill]),
    showscale: false,
    hoverinfo: "skip",
  };
  const here = {
    x: [joint[across.name]],
    y: [joint[up.name]],
    name: "Your joint",
    text: [`Your joint: ${setting(joint[across.name], across.unit)}, ${setting(joint[up.name], up.unit)}`],
    mode: "markers",
    marker: { symbol: "circle-open", size: 18, color: COLOURS.ink, line: { width: 2.5 } },
    hoverinfo: "text",
  };
  const text = x.map((_, row) => describe(grid, [across, up], outputs, row));
  return plot(`The verdict over ${across.name} and ${up.name}`, [background, ...signs(grid, x, y, text, 6), here], {
    x: { ...axisOf(across), showgrid: false },
    y: { ...axisOf(up), showgrid: false },
    height: 450,
    showlegend: true,
    onclick: ({ customdata: row }) => row === undefined || picked({ [across.name]: x[row], [up.name]: y[row] }),
  });
}
