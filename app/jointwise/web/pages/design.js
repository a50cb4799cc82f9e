// Choosing a tool, and seeing what tolerances do to it.

import { besideTheForm } from "../parts/joint_form.js";
import { tabbed } from "../parts/layout.js";
import { needingModel } from "../parts/versions.js";
import { searchView } from "./design/search.js";
import { toleranceView } from "./design/tolerance.js";

const VIEWS = {
  search: ["Tool search", besideTheForm(searchView)],
  tolerance: ["Tolerances", besideTheForm(toleranceView)],
};

export const designPage = needingModel((context) => tabbed(context, VIEWS));
