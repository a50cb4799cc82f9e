// The API's terms in plain words.

import { listed } from "./format.js";

export const VERDICTS = {
  ok: { word: "OK", sign: "✓" },
  not_decidable: { word: "Cannot decide", sign: "?" },
  not_ok: { word: "Not OK", sign: "✕" },
  undefined: { word: "No limits set", sign: "–" },
};

export const WORST_FIRST = ["not_ok", "not_decidable", "ok", "undefined"];

export const DOMAIN = {
  inside: "Inside the trained region",
  edge: "At the edge of the trained region",
  outside: "Outside the trained region",
};

export const SOURCES = { simulation: "Simulations", experiment: "Experiments", production: "Production" };

export const METHODS = {
  auto: "Automatic (best blend)",
  gp: "Gaussian process",
  neural: "Neural network",
  fuzzy: "Fuzzy pattern model",
  anfis: "Neuro-fuzzy (ANFIS)",
  linear: "Linear",
};

const FITTED = {
  ...METHODS,
  blend: "Blend",
  robust_gp: "Robust Gaussian process",
  two_scale_gp: "Two-scale Gaussian process",
  boosting: "Boosted trees",
  reuse: "Earlier model, unchanged",
  recalibrate: "Earlier model, recalibrated",
  scaled: "Earlier model, recalibrated",
  fine_tune: "Earlier model, fine-tuned",
  discrepancy: "Earlier model with a correction",
  corrected: "Earlier model with a correction",
  assimilate: "Local correction",
  fresh: "New runs alone",
  joint_gp: "Old and new runs together",
  refit: "Fitted anew",
  mlp: "Neural network",
  tree: "Decision tree",
  forest: "Random forest",
  bayes: "Naive Bayes",
  svm: "Support vector machine",
  knn: "Nearest neighbours",
  logistic: "Logistic regression",
  vote: "Vote of classifiers",
  stack: "Stack of classifiers",
  regress: "Predicted number against its threshold",
};

export const methodName = (method) => listed(method.split(", ").map((each) => FITTED[each] ?? each));

export const RECOMMENDATIONS = {
  reuse: ["Reuse", "The earlier model already fits the new runs."],
  recalibrate: ["Recalibrate", "The earlier model has the right shape, but is offset."],
  fine_tune: ["Fine-tune", "The earlier model does not follow the new runs closely enough."],
};

export const MEANINGS = {
  r2: "The share of the variation that the model explains on runs that it has not seen. 1 is perfect.",
  cop: "Coefficient of prognosis: how well predictions follow the results, whatever their offset. 1 is perfect.",
  rmse: "The root mean square error on runs that the model has not seen.",
  coverage: "The share of unseen runs whose result fell within the predicted interval.",
  auc: "How well the model ranks defects above good parts. 0.5 is guessing, and 1 is perfect.",
};

/** The controls that stand for parameters which the service's messages name. */
export const FIELDS = {
  sheet: "Sheet",
  header_row: "Header row",
  decimal: "Decimal mark",
  encoding: "Encoding",
  missing: "Marks for no value",
};

export const inPlainWords = (message) =>
  message
    .replace(/`(\w+)`/g, (_, name) => `“${FIELDS[name] ?? name}”`)
    .replace("upload with decimal=. or decimal=,", `choose the “${FIELDS.decimal}”.`);
