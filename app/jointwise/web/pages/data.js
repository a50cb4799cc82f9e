// A process's tables of runs, and its limits.

import { currentJobs } from "../parts/jobs.js";
import { tabbed } from "../parts/layout.js";
import { datasetsView } from "./data/datasets.js";
import { limitsView } from "./data/limits.js";

const VIEWS = { datasets: ["Data and training", datasetsView], limits: ["Limits", limitsView] };

export const dataPage = async (context) => [await currentJobs(context.process), tabbed(context, VIEWS)];
