// Drawing with plotly.js, which is fetched when the first chart needs it.

import { Refusal } from "../api.js";
import { fill, h } from "../dom.js";
import { number } from "../format.js";
import { fault } from "../parts/notices.js";

export const COLOURS = {
  model: "#1f5fa8",
  band: "rgba(31, 95, 168, 0.16)",
  earlier: "#9a6a2f",
  ink: "#1d2733",
  muted: "#6b7785",
  grid: "#e9edf1",
  ok: "#1e7a46",
  not_decidable: "#e0a526",
  not_ok: "#b3261e",
  undefined: "#aab3bd",
};

const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  showTips: false,
  modeBarButtons: [["toImage", "resetScale2d"]],
  toImageButtonOptions: { filename: "chart", scale: 2 },
};
const AXIS = { gridcolor: COLOURS.grid, linecolor: "#c8d0d9", showline: true, zeroline: false, automargin: true };
let library;

function loadLibrary() {
  library ??= new Promise((resolve, reject) => {
    function onerror() {
      library = undefined;
      reject(new Refusal("The charts could not be loaded. Reload the page to try again."));
    }
    document.head.append(h("script", { src: "web/plotly.min.js", onload: () => resolve(window.Plotly), onerror }));
  });
  return library;
}

/** plotly.js reads some HTML, links too, in any label. So every text is escaped here, and "\n" breaks a line. */
function asText(value) {
  if (typeof value === "string") {
    return value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\n", "<br>");
  }
  if (Array.isArray(value)) return value.map(asText);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, asText(inner)]));
}

/** `label` says in words what it shows. `x` and `y` are axes, whose `title` is plain text. */
export function plot(label, traces, { x = {}, y = {}, height = 260, onclick, ...rest } = {}) {
  const axis = ({ title, ...own }) => ({ ...AXIS, title: { text: title, standoff: 8, font: { size: 12 } }, ...own });
  const layout = {
    height,
    xaxis: axis(x),
    yaxis: axis(y),
    margin: { l: 52, r: 12, t: rest.showlegend ? 0 : 12, b: 40 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: COLOURS.ink },
    legend: {
      orientation: "h",
      x: 0,
      y: 1,
      yanchor: "bottom",
      traceorder: "normal",
      itemclick: false,
      itemdoubleclick: false,
    },
    hoverlabel: { bgcolor: "white", bordercolor: COLOURS.muted, font: { color: COLOURS.ink }, align: "left" },
    showlegend: false,
    ...rest,
  };
  const element = h("figure.chart", { "aria-label": label, "aria-busy": true, style: { height: `${height}px` } });
  let drawn;
  async function draw() {
    const Plotly = await loadLibrary();
    await Plotly.newPlot(element, asText(traces), asText({ ...layout, width: element.clientWidth || 400 }), CONFIG);
    if (onclick) element.on("plotly_click", ({ points }) => onclick(points[0]));
    return Plotly;
  }
  // It reports the first width, each later one, and the element's removal.
  const observer = new ResizeObserver(async () => {
    const first = !drawn;
    drawn ??= draw()
      .catch((error) => void fill(element, fault(error)))
      .finally(() => element.removeAttribute("aria-busy"));
    const Plotly = await drawn;
    if (!element.isConnected) {
      observer.disconnect();
      Plotly?.purge(element);
    } else if (!first && element.clientWidth) {
      Plotly?.relayout(element, { width: element.clientWidth });
    }
  });
  observer.observe(element);
  return element;
}

/** A line across the whole chart, at `value` on the axis "x" or "y". */
export function rule(axis, value, line, text) {
  const across = axis === "x" ? { yref: "paper", y0: 0, y1: 1 } : { xref: "paper", x0: 0, x1: 1 };
  const label = { text, textposition: "end", textangle: 0, font: { size: 11, color: line.color }, padding: 2 };
  const anchors = axis === "x" ? { xanchor: "left", yanchor: "top" } : { xanchor: "right", yanchor: "bottom" };
  return { type: "line", [`${axis}0`]: value, [`${axis}1`]: value, ...across, line, label: { ...label, ...anchors } };
}

export const limitRules = (axis, limits) =>
  ["min", "max"]
    .filter((side) => limits[side] != null)
    .map((side) =>
      rule(
        axis,
        limits[side],
        { color: COLOURS.not_ok, width: 1.5, dash: "dash" },
        `${side} ${number(limits[side], 6)}`,
      ),
    );

/** The two traces of a shaded band. */
export function band(x, lower, upper, name) {
  const edge = { x, mode: "lines", line: { width: 0 }, hoverinfo: "skip" };
  return [
    { ...edge, y: lower, showlegend: false },
    { ...edge, y: upper, fill: "tonexty", fillcolor: COLOURS.band, name },
  ];
}
