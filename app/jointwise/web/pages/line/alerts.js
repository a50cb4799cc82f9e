// The drift watch's alerts.

import { addressOf, go } from "../../address.js";
import { pathOf, post } from "../../api.js";
import { h } from "../../dom.js";
import { moment } from "../../format.js";
import { button, confirmation, field, textInput } from "../../parts/fields.js";
import { table, text } from "../../parts/layout.js";
import { notice } from "../../parts/notices.js";

const KINDS = { drift: "Drift", outside: "Many joints outside the trained region", bias: "Steady offset" };

export function openAlert(process, alerts) {
  const alert = alerts.find(({ open }) => open);
  if (!alert) return null;
  function close() {
    const reason = textInput("", { maxLength: 2000 });
    confirmation("Close the alert?", field("What was done about it", reason), "Close it", () =>
      post(pathOf(process, "/alerts/close"), { reason: reason.value }).then(() => go()),
    );
  }
  const remedy = alert.job
    ? ["adapt/result", "Review the candidate"]
    : alert.kind === "outside" && ["adapt", "See what is missing"];
  const said = h("div", h("b", `${KINDS[alert.kind]}, since ${moment(alert.created_at)}`), h("div", alert.detail));
  const tools = h(
    "div.row",
    remedy && h("a.button", { href: addressOf(process, remedy[0]) }, remedy[1]),
    button("Close the alert", close),
  );
  return notice("warning", h("div.row.spread", said, tools));
}

export const alertHistory = (alerts) =>
  table(
    [
      text("Raised", (alert) => h("span.unbroken", moment(alert.created_at))),
      text("Alert", (alert) => [h("b", KINDS[alert.kind]), h("small", alert.detail)]),
      text("Version", (alert) => alert.version),
      text("State", (alert) => (alert.open ? "Open" : (alert.closed_because ?? "Reported"))),
    ],
    alerts,
  );
