// What the live model says about one joint, its surroundings, or a table of joints.

import { besideTheForm } from "../parts/joint_form.js";
import { tabbed } from "../parts/layout.js";
import { needingModel } from "../parts/versions.js";
import { fileView } from "./try/file.js";
import { sweepView, windowView } from "./try/surroundings.js";
import { verdictView } from "./try/verdict.js";

const VIEWS = {
  verdict: ["Verdict", besideTheForm(verdictView)],
  sweep: ["Sweep one input", besideTheForm(sweepView)],
  window: ["Process window", besideTheForm(windowView)],
  file: ["A table of joints", fileView],
};

export const tryPage = needingModel((context) => tabbed(context, VIEWS));
