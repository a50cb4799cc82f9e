// A form that sends one table.

import { call, pathOf, Refusal } from "../api.js";
import { h } from "../dom.js";
import { SOURCES } from "../words.js";
import { field, form, select, submitButton } from "./fields.js";
import { dropZone, readingOptions } from "./files.js";

/** `work(file, query)` sends it. `fields` stand beside the button. */
export function uploadForm({ label, verb, fields, work }) {
  let file;
  const options = readingOptions();
  async function submit() {
    if (!file) throw new Refusal("Choose a file first.");
    await work(file, options.query()).catch(options.offer);
  }
  const zone = dropZone(label, (chosen) => (file = chosen));
  return form(submit, zone, h("div.row.ends", fields, submitButton(verb)), options.element);
}

/** Adds a dataset to the `earlier` ones, and hands it to `uploaded`. `more` are choices, by query parameter. */
export function datasetForm(process, earlier, uploaded, more = {}) {
  const usual = earlier.filter((dataset) => !dataset.from_observations).sort((a, b) => b.id - a.id)[0]?.source;
  const choices = { source: field("The runs come from", select(SOURCES, usual)), ...more };
  async function work(file, options) {
    const chosen = Object.entries(choices).map(([name, label]) => [name, label.control.value]);
    const query = { ...options, ...Object.fromEntries(chosen) };
    uploaded(await call("POST", pathOf(process, "/datasets"), { file, query }));
  }
  return uploadForm({ label: "A table of runs", verb: "Upload", fields: Object.values(choices), work });
}
