// The card's figures, and the held-out points behind them.

import { addressOf } from "../../address.js";
import { get } from "../../api.js";
import { predictedAgainstActual, residuals } from "../../charts/accuracy.js";
import { h } from "../../dom.js";
import { count, counted, errorSize, fixed, listed, percent, titled } from "../../format.js";
import { breakable, card, figure, table, text } from "../../parts/layout.js";
import { hint, later, notice, warnings } from "../../parts/notices.js";
import { MEANINGS } from "../../words.js";

export function accuracyView({ model }) {
  const tryIt = model.card.live && h("a.button.primary", { href: addressOf(model.process, "try") }, "Try a joint");
  return [card(null, summary(model, tryIt), scores(model), remarks(model)), later(outputCharts, model)];
}

export function summary({ card: own, outputs, numbers, classes, process }, beside) {
  const weak = outputs.filter((output) => !output.card.sufficient).map(({ name }) => name);
  const measures = [numbers.length && "R² and CoP", classes.length && "AUC"].filter(Boolean).join(", or ");
  const tested = [
    `The target is ${measures} above ${process.sufficiency}. `,
    `The figures come from ${counted(own.rows, "run")}, each predicted by a model that had not seen it.`,
  ];
  const named = weak.length === outputs.length && weak.length > 1 ? "Every output" : listed(weak);
  const finding = weak.length
    ? [
        h("b", `${named}: below the accuracy target. `),
        "Rely on the interval and the verdict, not on the single value.",
      ]
    : h("b", "Every output meets the accuracy target.");
  return notice(weak.length ? "warning" : "good", h("div.row.spread", h("div", finding, h("small", tested)), beside));
}

const name = text("Output", (output) => h("b", breakable(output.name)));
const rows = figure("Runs", (output) => count(output.card.rows));
const target = text("Target", (output) =>
  h("span.unbroken", output.card.sufficient ? "✓ Met" : h("span.short", "! Not met")),
);
const metric = (title, show, meaning) => figure(title, (output) => show(output.card.metrics, output.unit), meaning);

export function scores({ card: own, numbers, classes }) {
  const ofNumbers = [
    metric("R²", ({ r2 }) => fixed(r2, 3), MEANINGS.r2),
    metric("CoP", ({ cop }) => fixed(cop, 3), MEANINGS.cop),
    metric("Typical error (RMSE)", ({ rmse }, unit) => errorSize(rmse, unit), MEANINGS.rmse),
    metric("Largest error", ({ max_error }, unit) => errorSize(max_error, unit)),
    metric(`Within the ${percent(own.confidence)} interval`, ({ coverage }) => percent(coverage), MEANINGS.coverage),
  ];
  const ofClasses = [
    metric("AUC", ({ auc }) => fixed(auc, 3), MEANINGS.auc),
    metric("Right label", ({ accuracy }) => percent(accuracy)),
    metric("Defects found", ({ recall }) => percent(recall), "Recall"),
    metric("Alarms that were right", ({ precision }) => percent(precision), "Precision"),
    metric("F-score", ({ f_score }) => fixed(f_score, 3)),
  ];
  return [
    numbers.length > 0 && table([name, rows, ofNumbers, target], numbers),
    classes.length > 0 && table([name, rows, ofClasses, target], classes),
    own.failure && hint(failureRecord(own.failure)),
  ];
}

function failureRecord({ failed_runs, failed_let_through, passing_let_through }) {
  const learned = `${counted(failed_runs, "run")} failed, and taught the model where joints fail.`;
  if (failed_let_through == null) return learned;
  const [caught, doubted] = [1 - failed_let_through, 1 - passing_let_through].map(percent);
  return `${learned} It holds back ${caught} of the failed runs, at the price of doubting ${doubted} of the others.`;
}

/** The card's warnings, less those that the summary and the table already give. */
export const remarks = ({ card: own, outputs }) =>
  warnings([
    ...own.warnings,
    ...outputs.flatMap((output) =>
      output.card.warnings.filter((said) => !said.startsWith("R² is ")).map((said) => `${output.name}: ${said}`),
    ),
  ]);

export async function outputCharts(model, height = 280) {
  const { outputs } = await get(`${model.path}/held-out`);
  return model.outputs.map((output) => {
    if (output.kind === "class") return card(output.name, confusion(output.card.metrics));
    const points = outputs[output.name];
    return card(
      titled(output),
      h("div.two-charts", predictedAgainstActual(output, points, height), residuals(output, points, height)),
      points.rows > points.actual.length && hint(`${count(points.actual.length)} of ${counted(points.rows, "run")}.`),
    );
  });
}

function confusion({ labels, confusion_matrix: matrix }) {
  const predicted = labels.map((label, column) =>
    figure(`Predicted ${label}`, (line, row) => h(row === column ? "b" : "span", count(line[column]))),
  );
  return h("div.narrow", table([text("Actual", (_, row) => labels[row]), predicted], matrix));
}
