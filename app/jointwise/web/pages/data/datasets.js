// The uploaded tables: adding one, reading its report, archiving it, and training on them all.

import { addressOf, go } from "../../address.js";
import { get, list, pathOf, put, save, send } from "../../api.js";
import { h } from "../../dom.js";
import { count, moment } from "../../format.js";
import { dataReport, datasetName } from "../../parts/data_report.js";
import { action, field, select } from "../../parts/fields.js";
import { card, figure, table, text } from "../../parts/layout.js";
import { hint, later } from "../../parts/notices.js";
import { adaptationForm, trainingForm } from "../../parts/training.js";
import { datasetForm } from "../../parts/upload.js";
import { SOURCES } from "../../words.js";

export async function datasetsView({ process, query }) {
  const datasets = await list(pathOf(process, "/datasets"));
  const inUse = datasets.filter(({ archived }) => !archived);
  const reportOf = ({ id }) => addressOf(process, "data/datasets", { report: id });
  const opened = datasets.find(({ id }) => String(id) === query.get("report"));
  const replaceable = select([["", "Nothing"], ...inUse.map((dataset) => [dataset.id, datasetName(dataset)])]);
  const adding = datasetForm(
    process,
    datasets,
    (dataset) => go(reportOf(dataset)),
    inUse.length ? { replaces: field("It replaces", replaceable) } : {},
  );
  const after = process.live_version
    ? "You review the new version before it goes live."
    : "The first version goes live by itself.";
  return [
    opened && card(`Data report: ${datasetName(opened)}`, later(report, process, opened)),
    datasets.length > 0 && card("Datasets", datasetTable(datasets, reportOf)),
    h(
      "div.halves",
      card("Add runs", adding),
      card(
        "Train",
        inUse.length
          ? [hint("A new model learns from every dataset that is not archived. ", after), trainingForm(process)]
          : hint("Add a table of runs first."),
      ),
    ),
  ];
}

async function report(process, { id }) {
  const dataset = await get(`/datasets/${id}`);
  const live = process.live_version && (await get(pathOf(process, `/models/${process.live_version}`)));
  const isNew = live && !live.datasets.includes(id) && !dataset.archived;
  const offer = hint("The live model has not learned these runs. Adapt it to them, or train a new one below.");
  return [dataReport(dataset), isNew && [offer, adaptationForm(process, dataset)]];
}

function datasetTable(datasets, reportOf) {
  const faults = h("div");
  const tools = ({ id, archived }) =>
    h(
      "span.row.unbroken",
      action("Download", faults, async () => save(await send("GET", `/datasets/${id}/file`))),
      action(archived ? "Restore" : "Archive", faults, () =>
        put(`/datasets/${id}/archived`, { archived: !archived }).then(() => go()),
      ),
    );
  const columns = [
    figure("No.", (dataset) => dataset.id),
    text("Table", (dataset) => [
      h("a", { href: reportOf(dataset), title: "Read its data report" }, datasetName(dataset)),
      dataset.archived && [" ", h("span.tag", "Archived")],
    ]),
    text("Source", (dataset) => SOURCES[dataset.source]),
    figure("Rows", (dataset) => count(dataset.rows)),
    figure("Failed", (dataset) => count(dataset.counts.failed)),
    figure("Unusable", (dataset) => count(dataset.counts.unusable)),
    text("Uploaded", (dataset) => `${moment(dataset.created_at)} by ${dataset.key}`),
    figure("", tools),
  ];
  return [table(columns, datasets), faults];
}
