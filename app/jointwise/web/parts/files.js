// Choosing a table, and saying how to read one that is ambiguous.

import { h } from "../dom.js";
import { FIELDS } from "../words.js";
import { field, select, textInput } from "./fields.js";

const TABLES = ".csv,.tsv,.txt,.dat,.xlsx,.xlsm,.xls,.ods";
const ENCODINGS = {
  "": "Detect",
  "utf-8": "UTF-8",
  cp1252: "Western Europe",
  cp1250: "Central Europe",
  cp1251: "Cyrillic",
  shift_jis: "Japanese",
  gb18030: "Chinese",
};

/** The file input covers the whole box, so the browser itself handles dropping, clicking and the keyboard. */
export function dropZone(label, chosen, { accept = TABLES, help = "Excel, OpenDocument or CSV" } = {}) {
  const caption = h("small", `Drop it here or click to choose. ${help}.`);
  const input = h("input", { type: "file", accept, "aria-label": label });
  input.onchange = () => {
    const [file] = input.files;
    if (!file) return;
    caption.textContent = file.name;
    // So that choosing the same file again, once it is corrected, counts as a change.
    input.value = "";
    chosen(file);
  };
  return h("div.drop", h("b", label), caption, input);
}

/** `changed` is called when the user alters one. */
export function readingOptions(changed) {
  const controls = {
    sheet: textInput("", { placeholder: "Detect" }),
    header_row: textInput("", { placeholder: "Detect", className: "number", inputMode: "numeric" }),
    decimal: select({ "": "Detect", ".": "Point: 1.25", ",": "Comma: 1,25" }),
    encoding: select(ENCODINGS),
  };
  const element = h(
    "details",
    { onchange: changed },
    h("summary", "How to read the file"),
    h(
      "div.row",
      Object.entries(controls).map(([name, control]) => field(FIELDS[name], control)),
    ),
  );
  const query = () => Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value]));
  /** Opens the options if a refusal names one, and passes the error on. */
  function offer(error) {
    element.open ||= Object.keys(controls).some((name) => error.message.includes(`“${FIELDS[name]}”`));
    throw error;
  }
  return { element, controls, query, offer };
}
