// The start page: every process, and the ways to add one.

import { addressOf, go } from "../address.js";
import { call, Refusal } from "../api.js";
import { h } from "../dom.js";
import { counted, moment } from "../format.js";
import { button, confirmation, field, textInput } from "../parts/fields.js";
import { dropZone } from "../parts/files.js";
import { card, table, text } from "../parts/layout.js";
import { empty, syntheticMark } from "../parts/notices.js";

export function processesPage({ processes }) {
  const actions = [
    h("a.button.primary", { href: "#/new" }, "Start from a spreadsheet"),
    button("Import a model", importModel),
  ];
  if (!processes.length) {
    const invitation = "Bring a table with one row for each simulation or test. A few minutes later you have a model.";
    return empty("No process yet", invitation, actions);
  }
  const columns = [
    text("Process", (process) => [
      h("a", { href: addressOf(process, process.live_version ? "model" : "data") }, h("b", process.name)),
      process.description && h("small", process.description),
    ]),
    text("Predicts", (process) => [
      process.outputs.map(({ name }) => name).join(", "),
      h("small", `from ${counted(process.inputs.length, "input")}`),
    ]),
    text("Live model", (process) =>
      h("span.unbroken", process.live_version ? `Version ${process.live_version}` : "None yet"),
    ),
    text("Revised", (process) => h("span.unbroken", moment(process.revised_at))),
    text("", (process) => process.synthetic && syntheticMark()),
  ];
  const ownFirst = [...processes].sort((a, b) => a.synthetic - b.synthetic);
  return [h("div.row", actions), card(null, table(columns, ownFirst))];
}

function importModel() {
  let file;
  const name = textInput("", { maxLength: 100 });
  const content = [
    dropZone("The model's file", (chosen) => (file = chosen), { accept: "", help: "As a Model page exported it" }),
    field("Process name", name, "Leave it empty to keep the name in the file."),
  ];
  confirmation("Import a model", content, "Import", async () => {
    if (!file) throw new Refusal("Choose a file first.");
    const imported = await call("POST", "/models/import", { file, query: { name: name.value.trim() } });
    go(addressOf({ name: imported.process }, "model", { version: imported.version }));
  });
}
