// A file's columns, each with a role, a unit and limits that the user may change.

import { call, Refusal } from "../../api.js";
import { fill, h } from "../../dom.js";
import { counted, listed, span } from "../../format.js";
import { field, select, textInput } from "../../parts/fields.js";
import { breakable, table, text } from "../../parts/layout.js";
import { boundFields, goodLabels } from "../../parts/limit_fields.js";
import { hint } from "../../parts/notices.js";
import { FIELDS } from "../../words.js";

const LEVELS_SHOWN = 4;
const ROLES = {
  input: "Input",
  category: "Input: category",
  output: "Output",
  class: "Output: label",
  group: "Groups repeats",
  unused: "Not used",
};
const INPUTS = ["input", "category"];
const OUTPUTS = ["output", "class"];

/** `source` is the {file, query} that was inspected. `read()` gives the process that the user has marked. */
export function columnEditor(source, inspection) {
  const rows = inspection.columns.map((column) => columnRow(column, variableOf(inspection.process, column)));
  const playing = (roles) => rows.filter(({ role }) => roles.includes(role.value));
  const tally = h("span.hint", { role: "status" });
  const repeats = inspection.process.group_by;
  const markers = inspection.process.missing.join("; ");
  const missing = textInput(markers, { placeholder: "-99; not measured", maxLength: 2000 });
  function retally() {
    const limited = playing(OUTPUTS).filter((row) => row.isLimited()).length;
    const said = `${counted(playing(INPUTS).length, "input")} and ${counted(playing(OUTPUTS).length, "output")}`;
    fill(tally, said, limited ? `, ${limited} with limits.` : ". Without a limit, no joint can be called OK.");
  }

  async function read() {
    const [inputs, outputs] = [playing(INPUTS), playing(OUTPUTS)];
    if (!inputs.length || !outputs.length)
      throw new Refusal("Mark at least one column as an input, and one as an output.");
    const headers = (some) => some.map(({ column }) => column.header);
    // Which rows are repeats, and what marks a missing value, depend on the roles.
    const query = { ...source.query, inputs: headers(inputs), outputs: headers(outputs) };
    const { process, columns } = await call("POST", "/inspect", { file: source.file, query });

    const variables = (some) => some.map((row) => row.variable(variableOf(process, row.column)));
    const declined = (name) =>
      rows.some(
        ({ column, role }) =>
          column.role === "group" && role.value !== "group" && [column.name, column.header].includes(name),
      );
    const found = columns.filter(({ role }) => role === "group").flatMap(({ name, header }) => [name, header]);
    const added = headers(playing(["group"])).filter((header) => !found.includes(header));
    const groups = [...process.group_by.filter((name) => !declined(name)), ...added];
    const typed = missing.value
      .split(";")
      .map((marker) => marker.trim())
      .filter(Boolean);
    return {
      ...process,
      inputs: variables(inputs),
      outputs: variables(outputs),
      group_by: groups,
      missing: missing.value === markers ? process.missing : typed,
    };
  }

  const columns = [
    text("Column", ({ column }) => h("b", breakable(column.name))),
    text("Holds", ({ column }) => h("span.hint", holdings(column))),
    text("Role", (row) => row.role),
    text("Unit", (row) => row.unitCell),
    text("Acceptable values", (row) => [row.acceptable, row.why]),
    {
      ...text("A run fails unless it is", (row) => row.filter),
      meaning: "Optional. A run beyond these values counts as failed.",
    },
  ];
  retally();
  const element = [
    h("div.inputs.long", { oninput: retally }, table(columns, rows)),
    h("div.row", field(FIELDS.missing, missing, "Besides empty cells, NA and dashes.")),
    repeats.length > 0 && hint(`Rows with the same ${listed(repeats)} are repeats, and are tested together.`),
  ];
  return { element, tally, read };
}

const variableOf = ({ inputs, outputs }, column) => [...inputs, ...outputs].find(({ name }) => name === column.name);

function holdings({ kind, min, max, levels, distinct, missing }) {
  const labels = levels?.slice(0, LEVELS_SHOWN).join(", ") + (distinct > LEVELS_SHOWN ? ", …" : "");
  const values = !distinct
    ? "Nothing"
    : kind === "number"
      ? span({ min, max })
      : levels
        ? labels
        : counted(distinct, "different text");
  return values + (missing && distinct ? `; ${missing} empty` : "");
}

function columnRow(column, proposal) {
  const { name, header, kind, levels } = column;
  const possible = {
    input: kind === "number" || column.min != null,
    output: kind === "number",
    class: Boolean(levels),
  };
  const first = ["category", "class"].includes(proposal?.kind) ? proposal.kind : column.role;
  const options =
    column.role === "failed"
      ? [["failed", "Marks failed runs"]]
      : Object.entries(ROLES).filter(([own]) => possible[own] ?? true);
  const role = select(options, first, { "aria-label": `Role of ${name}`, title: column.reason, oninput: show });
  const unit = textInput(column.unit, { className: "unit", "aria-label": `Unit of ${name}` });
  const [limits, valid] = [boundFields(`acceptable ${name}`), boundFields(`valid ${name}`)];
  const good = goodLabels(levels ?? [], proposal?.ok);
  const why = h("small", column.reason);
  // A disabled fieldset keeps what a role does not use out of the form's checks.
  const parts = [
    [h("fieldset", unit), ["input", "output"]],
    [h("fieldset", limits.element), ["output"]],
    [h("fieldset", good.element), ["class"]],
    [h("fieldset", valid.element), ["output"]],
  ];
  function show() {
    for (const [part, roles] of parts) part.hidden = part.disabled = !roles.includes(role.value);
    why.hidden = role.value !== first || [...INPUTS, ...OUTPUTS].includes(first);
  }

  function variable(proposed) {
    const shared = { name, column: proposed?.column ?? (header === name ? null : header) };
    const measured = { ...shared, kind: "number", unit: unit.value.trim() || null };
    if (role.value === "input") return measured;
    if (role.value === "category") return { ...shared, kind: "category" };
    if (role.value === "class") return { ...shared, kind: "class", ok: good.read() };
    return { ...measured, empty_means: proposed?.empty_means, limits: limits.read(), valid: valid.read() };
  }

  const isLimited = () =>
    parts
      .slice(1)
      .some(
        ([part]) =>
          !part.disabled &&
          [...part.elements].some((box) => (box.type === "checkbox" ? box.checked : box.value.trim())),
      );
  show();
  const [unitCell, limitsCell, labelsCell, filter] = parts.map(([part]) => part);
  return { column, role, unitCell, acceptable: [limitsCell, labelsCell], filter, why, variable, isLimited };
}
