// One version on paper, for sign-off.

import { addressOf } from "../address.js";
import { list, pathOf } from "../api.js";
import { h } from "../dom.js";
import { bounds, count, moment, NONE, percent } from "../format.js";
import { datasetName } from "../parts/data_report.js";
import { button } from "../parts/fields.js";
import { card, facts, figure, table, text } from "../parts/layout.js";
import { classRule } from "../parts/limit_fields.js";
import { hint, later, notice } from "../parts/notices.js";
import { loadModel, needingModel } from "../parts/versions.js";
import { methodName, SOURCES } from "../words.js";
import { outputCharts, remarks, scores, summary } from "./model/accuracy.js";
import { origin, promotions, trainedOn } from "./model/versions.js";

export const reportPage = needingModel(async ({ process, query, caller }) => {
  const model = await loadModel(process, query.get("version") ?? undefined);
  const own = model.card;
  const datasets = (await list(pathOf(process, "/datasets"))).filter(({ id }) => own.datasets.includes(id));
  const back = h("a.button", { href: addressOf(process, "model", { version: own.version }) }, "Back to the model");
  // A process's name holds nothing that JSON and CSS would quote differently.
  document.documentElement.style.setProperty("--footer", JSON.stringify(`${process.name}, version ${own.version}`));
  const paper = h(
    "article.paper.stack",
    h("h2", `Model report: ${process.name}, version ${own.version}`),
    process.description && h("p", process.description),
    (own.synthetic || process.synthetic) &&
      notice("warning", h("b", "Synthetic data. "), "Never design a joint with it."),
    facts([
      ["Origin", origin(own)],
      ["Made", `${moment(own.created_at)} by ${own.key}`],
      ["State", own.live ? "Live" : "Not live"],
      ["Predicts", own.sources.map((source) => SOURCES[source]).join(", ")],
      ["Confidence", percent(process.confidence)],
      ["Limits as of", `Revision ${process.revision}`],
      ["Seed", own.seed],
      ["Drawn up", `${moment(Date.now())} by ${caller.name}`],
    ]),
    card("Accuracy", summary(model), scores(model), remarks(model), hint(model.outputs[0].card.folds)),
    card("Outputs and limits", table(OUTPUTS, model.outputs)),
    card("Where it was trained", trainedRanges(model), hint("A joint outside the trained region is never called OK.")),
    card("Data", datasets.length ? table(DATASETS, datasets) : hint("Its datasets are not stored in this service.")),
    later(outputCharts, model, 210),
    card(
      "Made live",
      later(promotions, process, ({ version }) => version === own.version),
    ),
    card(
      `Sign-off of ${process.name}, version ${own.version}`,
      h("div.signatures", table(SIGNATURES, ["Prepared", "Checked", "Approved"])),
    ),
  );
  return [
    h(
      "div.row.unprinted",
      button("Print or save as PDF", () => print(), { className: "primary" }),
      back,
    ),
    paper,
  ];
});

const OUTPUTS = [
  text("Output", (output) => output.name),
  text("Acceptable", (output) => (output.kind === "class" ? classRule(output) : bounds(output.limits, output.unit))),
  text("A run fails unless it is", (output) => (output.valid ? bounds(output.valid, output.unit) : NONE)),
  text("Method", (output) => methodName(output.card.method)),
];

const DATASETS = [
  text("Dataset", datasetName),
  text("Source", (dataset) => SOURCES[dataset.source]),
  figure("Rows", (dataset) => count(dataset.rows)),
  figure("Failed", (dataset) => count(dataset.counts.failed)),
  text("Uploaded", (dataset) => `${moment(dataset.created_at)} by ${dataset.key}`),
];

const SIGNATURES = [text("", (step) => step), ...["Name", "Date", "Signature"].map((title) => text(title, () => ""))];

const trainedRanges = ({ inputs, card: own }) =>
  table(
    [text("Input", ({ name }) => name), text("Trained on", ({ name, unit }) => trainedOn(own.inputs[name], unit))],
    inputs,
  );
