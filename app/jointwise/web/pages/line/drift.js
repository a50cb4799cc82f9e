// Results measured in production against what the live model predicts for them.

import { go } from "../../address.js";
import { call, get, list, pathOf } from "../../api.js";
import { band, COLOURS, plot, rule } from "../../charts/plot.js";
import { counted, exactMoment, moment, percent, quantity, titled } from "../../format.js";
import { card } from "../../parts/layout.js";
import { empty, hint } from "../../parts/notices.js";
import { uploadForm } from "../../parts/upload.js";
import { alertHistory, openAlert } from "./alerts.js";

const TIMES_SHOWN = 5;

export async function driftView({ process }) {
  const [alerts, results] = await Promise.all([
    list(pathOf(process, "/alerts")),
    get(pathOf(process, "/production-results")),
  ]);
  const drifting = ([name]) => alerts.some(({ open, output }) => open && output === name);
  const measured = Object.entries(results.outputs)
    .filter(([, own]) => own.measured.length)
    .sort((a, b) => drifting(b) - drifting(a));
  const work = (file, options) =>
    call("POST", pathOf(process, "/observations"), { file, query: { ...options, source: "production" } }).then(() =>
      go(),
    );
  return [
    openAlert(process, alerts),
    measured.map(([name, own]) => driftCard(name, own, results)),
    !measured.length &&
      empty(
        "No measurements from production yet",
        "Report what you measure on real joints, and the service watches for drift.",
      ),
    alerts.length > 0 && card("Alerts", alertHistory(alerts)),
    card(
      "Add measurements",
      hint(
        "A table with the columns reference and joint, as the line sent them, and a column for each measured output.",
      ),
      uploadForm({ label: "A table of measurements", verb: "Upload", work }),
    ),
  ];
}

function driftCard(name, own, { version, confidence }) {
  const { measured, predicted, created_at: times, unit } = own;
  // By their order and not their time, since a file of measurements arrives in one moment.
  const x = measured.map((_, row) => row);
  const offset = (column) => column.map((value, row) => (value == null ? null : value - predicted[row]));
  const beyond = (row) => own.lower[row] != null && (measured[row] < own.lower[row] || measured[row] > own.upper[row]);
  const describe = (row) =>
    `Observation ${own.observation[row]}, ${exactMoment(times[row])}\n` +
    `Measured ${quantity(measured[row], unit, 4)}\nPredicted ${quantity(predicted[row], unit, 4)}`;
  const points = (label, rows, marker) => {
    const y = rows.map((row) => measured[row] - predicted[row]);
    return { x: rows, y, text: rows.map(describe), name: label, marker, mode: "markers", hoverinfo: "text" };
  };
  const strays = x.filter(beyond);
  const traces = [
    ...band(x, offset(own.lower), offset(own.upper), `${percent(confidence)} interval`),
    points(
      "Within it",
      x.filter((row) => !beyond(row)),
      { color: COLOURS.model, size: 5 },
    ),
    points("Beyond it", strays, { color: COLOURS.not_ok, symbol: "x", size: 7 }),
  ];
  const tickvals = x.filter((row) => row % Math.ceil(x.length / TIMES_SHOWN) === 0);
  const chart = plot(`Measured minus predicted ${name}, over time`, traces, {
    x: { tickvals, ticktext: tickvals.map((row) => `No. ${own.observation[row]}\n${moment(times[row])}`) },
    y: { title: titled({ name: "Difference", unit }) },
    shapes: [rule("y", 0, { color: COLOURS.muted, width: 1 })],
    showlegend: true,
    height: 220,
  });
  const share = `${percent(strays.length / x.length)} are beyond the interval; ${percent(1 - confidence)} is normal.`;
  return card(
    name,
    hint(`Measured minus predicted by version ${version}, for the latest ${counted(x.length, "joint")}. `, share),
    chart,
  );
}
