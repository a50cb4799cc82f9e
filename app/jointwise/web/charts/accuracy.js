// Predictions against the results that they were made without.

import { quantity, titled } from "../format.js";
import { COLOURS, plot, rule } from "./plot.js";

const GUIDE = { color: COLOURS.muted, width: 1 };

function runs(points, x, y, predicted, { name, marker, keep = () => true }) {
  const rows = points.actual.map((_, row) => row).filter(keep);
  const describe = (row) =>
    `Dataset ${points.dataset[row]}, row ${points.row[row]}\n` +
    `Actual ${quantity(points.actual[row], points.unit, 4)}\nPredicted ${quantity(predicted[row], points.unit, 4)}`;
  const columns = { x: rows.map((row) => x[row]), y: rows.map((row) => y[row]), text: rows.map(describe) };
  return { ...columns, name, marker: { size: 5, opacity: 0.65, ...marker }, mode: "markers", hoverinfo: "text" };
}

function byOutcome(points, x, y) {
  const passing = { name: "Runs", marker: { color: COLOURS.model }, keep: (row) => !points.failed[row] };
  const failed = {
    name: "Failed runs",
    marker: { color: COLOURS.muted, symbol: "x" },
    keep: (row) => points.failed[row],
  };
  return [failed, passing].map((kind) => runs(points, x, y, points.predicted, kind));
}

function againstActual(label, output, traces, options) {
  const values = traces.flatMap((trace) => [...trace.x, ...trace.y]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return plot(`${label}: ${output.name}`, traces, {
    x: { title: titled({ name: "Actual", unit: output.unit }) },
    y: { title: titled({ name: "Predicted", unit: output.unit }) },
    shapes: [{ type: "line", x0: low, y0: low, x1: high, y1: high, line: GUIDE, layer: "below" }],
    ...options,
  });
}

export const predictedAgainstActual = (output, points, height) =>
  againstActual("Predicted against actual", output, byOutcome(points, points.actual, points.predicted), {
    height,
    showlegend: points.failed.includes(true),
  });

export function residuals(output, points, height) {
  const errors = points.predicted.map((value, row) => value - points.actual[row]);
  return plot(`Residuals: ${output.name}`, byOutcome(points, points.predicted, errors), {
    x: { title: titled({ name: "Predicted", unit: output.unit }) },
    y: { title: titled({ name: "Predicted − actual", unit: output.unit }) },
    shapes: [rule("y", 0, GUIDE)],
    height,
    showlegend: points.failed.includes(true),
  });
}

export function beforeAndAfter(output, points) {
  const kinds = [
    [
      points.before,
      { name: "Before", marker: { color: COLOURS.earlier, symbol: "diamond-open", size: 7, opacity: 1 } },
    ],
    [points.predicted, { name: "After", marker: { color: COLOURS.model, size: 7 } }],
  ];
  const traces = kinds.map(([predicted, kind]) => runs(points, points.actual, predicted, predicted, kind));
  return againstActual("Before and after", output, traces, { showlegend: true });
}
