// Teaching the model what it does not know yet: plan the runs, upload them, review, and promote.

import { currentJobs } from "../parts/jobs.js";
import { tabbed } from "../parts/layout.js";
import { needingModel } from "../parts/versions.js";
import { backlogView } from "./adapt/backlog.js";
import { planView } from "./adapt/plan.js";
import { resultView } from "./adapt/result.js";
import { uploadView } from "./adapt/upload.js";

const VIEWS = {
  backlog: ["1. What is missing", backlogView],
  plan: ["2. Plan the runs", planView],
  upload: ["3. Upload the results", uploadView],
  result: ["4. Review and promote", resultView],
};

export const adaptPage = needingModel(async (context) => [await currentJobs(context.process), tabbed(context, VIEWS)]);
