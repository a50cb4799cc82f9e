// What became of each row of an uploaded table.

import { h } from "../dom.js";
import { count, counted } from "../format.js";
import { facts, table, text } from "./layout.js";
import { hint, notice, warnings } from "./notices.js";

const MOST_ROWS_LISTED = 200;
const STATUSES = { ok: "Complete", failed: "Failed", partial: "Partly measured", unusable: "Unusable" };

export function dataReport(dataset) {
  const { report, counts } = dataset;
  const columns = [
    text("Row in the file", (entry) => entry.row),
    text("Status", (entry) => STATUSES[entry.status]),
    text("Why", (entry) => entry.reason),
  ];
  return [
    facts([
      ["Rows read", count(dataset.rows)],
      ...Object.entries(STATUSES).map(([status, name]) => [name, count(counts[status] ?? 0)]),
    ]),
    warnings(dataset.warnings),
    !report.length && !dataset.warnings.length && notice("good", "Every row is complete, and nothing looks amiss."),
    report.length > 0 && [
      hint(
        "Failed runs teach the model where joints fail. A partly measured run trains the outputs that it has. ",
        "An unusable row is kept, and teaches nothing.",
      ),
      h("div.scrolling", { tabIndex: 0 }, table(columns, report.slice(0, MOST_ROWS_LISTED))),
      report.length > MOST_ROWS_LISTED && hint(`The first ${MOST_ROWS_LISTED} of ${counted(report.length, "row")}.`),
    ],
  ];
}

export const datasetName = ({ id, filename, from_observations }) =>
  filename ?? (from_observations ? `Entered results (dataset ${id})` : `Dataset ${id}`);
