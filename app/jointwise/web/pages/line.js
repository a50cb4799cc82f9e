// What production has asked and measured.

import { tabbed } from "../parts/layout.js";
import { needingModel } from "../parts/versions.js";
import { decisionsView } from "./line/decisions.js";
import { driftView } from "./line/drift.js";
import { verdictsView } from "./line/verdicts.js";

const VIEWS = {
  verdicts: ["Verdicts over time", verdictsView],
  decisions: ["Decisions", decisionsView],
  drift: ["Drift", driftView],
};

export const linePage = needingModel((context) => tabbed(context, VIEWS));
