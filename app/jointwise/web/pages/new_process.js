// From a spreadsheet to a live model, in three steps.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { dataReport } from "../parts/data_report.js";
import { button, field, select } from "../parts/fields.js";
import { dropZone, readingOptions } from "../parts/files.js";
import { card } from "../parts/layout.js";
import { hint, later } from "../parts/notices.js";
import { trainingForm } from "../parts/training.js";
import { markingStep } from "./new/marking.js";

const STEPS = ["Choose a table", "Mark inputs, outputs and limits", "Check the data and train"];

export function newProcessPage({ processes }) {
  const [steps, stage, reading] = [h("ol.steps"), h("div"), h("div")];
  const options = readingOptions(() => file && read());
  const stored = new Map();
  let file;
  let sheets;

  function show(step, content) {
    fill(
      steps,
      STEPS.map((title, index) => h("li", { "aria-current": index === step && "step" }, title)),
    );
    fill(stage, content);
    scrollTo(0, 0);
  }

  const back = () => show(0, choosing);

  function take(chosen) {
    if (file) options.controls.sheet.value = "";
    [file, sheets] = [chosen, undefined];
    read();
  }

  function read() {
    const table = { file, query: options.query() };
    const waiting = later(async () => {
      const inspection = await call("POST", "/inspect", table).catch(options.offer);
      if (waiting.isConnected) mark(table, inspection);
    });
    fill(reading, waiting);
  }

  function mark(table, inspection) {
    sheets ??= inspection.sheets;
    function onchange({ target }) {
      options.controls.sheet.value = target.value;
      back();
      read();
    }
    function done(process, dataset) {
      const beside = button("Back", () => show(1, marking));
      show(2, card(`Data report: ${dataset.filename}`, dataReport(dataset), trainingForm(process, { beside })));
    }
    const sheet = sheets.length > 1 && field("Sheet", select(sheets, inspection.sheet, { onchange }));
    const marking = markingStep({ table, inspection, processes, stored, sheet, back, done });
    show(1, marking);
  }

  const choosing = card(
    null,
    h(
      "p",
      "One row for each simulation or test, with its settings and its results in columns. Take the file as it is.",
    ),
    h("div.large", dropZone("Your table of runs", take)),
    reading,
    options.element,
    hint(
      "Units in the headers, such as “Die depth [mm]”, are picked up. ",
      "Nothing is stored until you have checked the columns.",
    ),
  );
  back();
  return [steps, stage];
}
