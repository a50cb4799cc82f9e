// Every page, and who may open it.

import { adaptPage } from "./pages/adapt.js";
import { dataPage } from "./pages/data.js";
import { designPage } from "./pages/design.js";
import { keysPage } from "./pages/keys.js";
import { linePage } from "./pages/line.js";
import { decisionsView } from "./pages/line/decisions.js";
import { modelPage } from "./pages/model.js";
import { newProcessPage } from "./pages/new_process.js";
import { processesPage } from "./pages/processes.js";
import { reportPage } from "./pages/report.js";
import { tryPage } from "./pages/try_joint.js";

const OF_A_PROCESS = [
  { name: "data", title: "Data and limits", draw: dataPage },
  { name: "model", title: "Model", draw: modelPage },
  { name: "report", title: "Model report", draw: reportPage, under: "model" },
  { name: "try", title: "Try a joint", draw: tryPage },
  { name: "design", title: "Design", draw: designPage },
  { name: "adapt", title: "Adapt", draw: adaptPage },
  { name: "line", title: "Line", draw: linePage },
].map((page) => ({ ...page, ofProcess: true }));

export function pagesFor({ role }) {
  if (role === "line") return [{ name: "decisions", title: "Decisions", draw: decisionsView }];
  return [
    { name: "processes", title: "All processes", draw: processesPage },
    { name: "new", title: "New process", draw: newProcessPage },
    ...(role === "admin" ? [{ name: "keys", title: "Keys", draw: keysPage }] : []),
    ...OF_A_PROCESS,
  ];
}
