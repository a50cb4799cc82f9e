// How many joints got each verdict, period by period.

import { get, list, pathOf } from "../../api.js";
import { COLOURS, plot } from "../../charts/plot.js";
import { fill, h } from "../../dom.js";
import { count, exactMoment, moment, percent } from "../../format.js";
import { verdictMark } from "../../parts/answer.js";
import { field, select } from "../../parts/fields.js";
import { card, facts } from "../../parts/layout.js";
import { empty, hint, later } from "../../parts/notices.js";
import { DOMAIN, VERDICTS } from "../../words.js";
import { openAlert } from "./alerts.js";

const SPANS = [
  ["Last hour", { hours: 1, periods: 60 }],
  ["Last 8 hours", { hours: 8, periods: 48 }],
  ["Last 24 hours", { hours: 24, periods: 48 }],
  ["Last 7 days", { hours: 7 * 24, periods: 56 }],
  ["Last 30 days", { hours: 30 * 24, periods: 60 }],
  ["Last year", { hours: 364 * 24, periods: 52 }],
];
const PATTERNS = { ok: "", not_decidable: "/", not_ok: "x", undefined: "." };

export async function verdictsView({ process }) {
  const alerts = await list(pathOf(process, "/alerts"));
  const shown = h("div");
  const show = () => fill(shown, later(trend, process, SPANS[choice.value][1]));
  const choice = select(
    SPANS.map(([label], index) => [index, label]),
    2,
    { onchange: show },
  );
  show();
  return [openAlert(process, alerts), card(null, h("div.row", field("Period", choice)), shown)];
}

async function trend(process, query) {
  const { periods, period_seconds: seconds } = await get(pathOf(process, "/verdict-trend"), query);
  const total = (name) => periods.reduce((sum, { counts }) => sum + counts[name], 0);
  if (!total("joints"))
    return empty("No joint was asked about in this period", "Requests from lines and from Try a joint appear here.");
  const estimated = periods.some((period) => period.estimated);
  const amount = (name) => `${estimated ? "≈ " : ""}${count(total(name))}`;
  const withShare = (name) => [amount(name), h("span.hint", ` (${percent(total(name) / total("joints"))})`)];
  const x = periods.map(({ start }) => exactMoment(Date.parse(start) + 500 * seconds));
  const bars = (name) => ({
    type: "bar",
    x,
    y: periods.map(({ counts }) => counts[name]),
    hovertext: periods.map(
      (each) =>
        `From ${moment(each.start)}\n` +
        `${each.estimated ? "About " : ""}${count(each.counts[name])} of ${count(each.counts.joints)} joints`,
    ),
    hoverinfo: "text+name",
  });
  const verdicts = Object.keys(VERDICTS).filter((verdict) => verdict !== "undefined" || total(verdict));
  const traces = verdicts.map((verdict) => ({
    ...bars(verdict),
    name: VERDICTS[verdict].word,
    marker: { color: COLOURS[verdict], pattern: { shape: PATTERNS[verdict], fillmode: "overlay", size: 6 } },
  }));
  const axes = { x: { type: "date" }, y: { title: "Joints", rangemode: "tozero" } };
  const outside = { ...bars("outside"), name: "Outside", marker: { color: COLOURS.muted } };
  return [
    facts([
      ["Joints", amount("joints")],
      ...verdicts.map((verdict) => [verdictMark(verdict), withShare(verdict)]),
      [DOMAIN.outside, withShare("outside")],
    ]),
    plot("Joints by verdict over time", traces, { ...axes, barmode: "stack", showlegend: true, height: 280 }),
    total("outside") > 0 && [
      h("h3", DOMAIN.outside),
      plot("Joints outside the trained region over time", [outside], { ...axes, height: 130 }),
    ],
    estimated &&
      hint(
        "Busy periods are estimated from a sample, so a rare verdict may not show. Every decision is on the record.",
      ),
  ];
}
