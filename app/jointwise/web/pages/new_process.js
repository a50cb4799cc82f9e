// From a spreadsheet to a live model, in three steps.

import { call, pathOf, put, Refusal } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { dataReport } from "../parts/data_report.js";
import { button, field, form, select, submitButton, textInput } from "../parts/fields.js";
import { dropZone, readingOptions } from "../parts/files.js";
import { card } from "../parts/layout.js";
import { hint, later, warnings } from "../parts/notices.js";
import { trainingForm } from "../parts/training.js";
import { SOURCES } from "../words.js";
import { columnEditor } from "./new/columns.js";

const STEPS = ["Choose a table", "Mark inputs, outputs and limits", "Check the data and train"];

export function newProcessPage({ processes }) {
  const [steps, stage, reading] = [h("ol.steps"), h("div"), h("div")];
  const options = readingOptions(() => file && read());
  const taken = new Set(processes.map(({ name }) => name));
  let file;

  function show(step, content) {
    fill(
      steps,
      STEPS.map((title, index) => h("li", { "aria-current": index === step && "step" }, title)),
    );
    fill(stage, content);
    scrollTo(0, 0);
  }

  function read(chosen = file) {
    file = chosen;
    const inspect = async () => {
      const table = { file, query: options.query() };
      const inspection = await call("POST", "/inspect", table).catch(options.offer);
      if (waiting.isConnected) show(1, marking(table, inspection, taken, { show, readSheet, back }));
    };
    const waiting = later(inspect);
    fill(reading, waiting);
  }

  const back = () => show(0, choosing);

  function readSheet(sheet) {
    options.controls.sheet.value = sheet;
    back();
    read();
  }

  function readAnother(chosen) {
    options.controls.sheet.value = "";
    read(chosen);
  }

  const choosing = card(
    null,
    h(
      "p",
      "One row for each simulation or test, with its settings and its results in columns. Take the file as it is.",
    ),
    h("div.large", dropZone("Your table of runs", readAnother)),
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

function marking(table, inspection, taken, { show, readSheet, back }) {
  const name = textInput(suggestedName(table.file.name, taken), { required: true, maxLength: 100 });
  const description = textInput("", { maxLength: 2000, className: "wide" });
  const source = select(SOURCES);
  const sheet = select(inspection.sheets, inspection.sheet, { onchange: () => readSheet(sheet.value) });
  const columns = columnEditor(table, inspection);
  const stored = new Map();

  async function submit() {
    const named = { name: name.value.trim() };
    if (taken.has(named.name))
      throw new Refusal(`There is a process named “${named.name}” already. Choose another name.`);
    const process = await put(pathOf(named), { ...(await columns.read()), description: description.value });
    // After going back, the table takes the place of its first upload.
    const query = { ...table.query, source: source.value, replaces: stored.get(process.name) };
    const dataset = await call("POST", pathOf(process, "/datasets"), { file: table.file, query });
    stored.set(process.name, dataset.id);
    const beside = button("Back", () => show(1, step));
    show(2, card(`Data report: ${dataset.filename}`, dataReport(dataset), trainingForm(process, { beside })));
  }

  const where = inspection.sheet ? `, sheet “${inspection.sheet}”` : "";
  const step = card(
    null,
    form(
      submit,
      h(
        "div.row.ends",
        field("Process name", name),
        field("The runs come from", source),
        field("Description", description),
        inspection.sheets.length > 1 && field("Sheet", sheet),
      ),
      hint(
        `${table.file.name}${where}: ${counted(inspection.rows, "row")}. `,
        "Inputs are what you set; outputs are what you measure. Check the proposal, and give each output its limits.",
      ),
      warnings(inspection.warnings),
      columns.element,
      h("div.row.pinned", submitButton("Continue"), button("Back", back), columns.tally),
    ),
  );
  return step;
}

function suggestedName(filename, taken) {
  const stem = filename
    .replace(/\.[^.]*$/, "")
    .replace(/[^\p{L}\p{N}_ .-]+/gu, " ")
    .replace(/^[ .-]+/, "");
  const base = stem.slice(0, 90).trim() || "process";
  let name = base;
  for (let copy = 2; taken.has(name); copy++) name = `${base} ${copy}`;
  return name;
}
