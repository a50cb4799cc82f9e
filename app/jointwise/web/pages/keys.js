// Issuing and revoking keys, for admins.

import { call, list, post } from "../api.js";
import { fill, h } from "../dom.js";
import { moment } from "../format.js";
import { button, confirmation, field, form, select, submitButton, textInput } from "../parts/fields.js";
import { card, table, text } from "../parts/layout.js";
import { hint, later, notice } from "../parts/notices.js";

const ROLES = {
  engineer: "Engineer: models, studies and records",
  line: "Line: asks for verdicts and reports results",
  admin: "Admin: everything",
};

export function keysPage({ caller }) {
  const name = textInput("", {
    required: true,
    maxLength: 64,
    pattern: "[A-Za-z0-9][A-Za-z0-9._@\\-]*",
    title: "Letters, digits and . _ @ - without spaces",
    placeholder: "body-shop-line-2",
  });
  const role = select(ROLES);
  const [issued, keys] = [h("div"), h("div")];
  const refresh = () => fill(keys, later(keyTable, caller, refresh));
  async function issue() {
    fill(issued, shownOnce(await post("/keys", { name: name.value, role: role.value })));
    name.value = "";
    refresh();
  }
  refresh();
  return [
    card(
      "New key",
      hint("Give each person and each line its own: every decision and promotion is recorded under the key's name."),
      form(issue, h("div.row.ends", field("Name", name), field("Role", role), submitButton("Issue key"))),
      issued,
    ),
    card("Issued keys", keys),
  ];
}

function shownOnce({ name, key }) {
  const box = textInput(key, { readOnly: true, className: "secret", "aria-label": "The new key" });
  box.onfocus = () => box.select();
  // Browsers offer the clipboard only over HTTPS and on the service's own machine.
  const copy = button("Copy", () => navigator.clipboard.writeText(key).then(() => (copy.textContent = "Copied")));
  return notice(
    "good",
    h("p", h("b", `The key for ${name}. `), "Copy it now: it is never shown again."),
    h("div.row", box, navigator.clipboard && copy),
  );
}

async function keyTable(caller, changed) {
  const keys = await list("/keys");
  if (!keys.length) return hint("None has been issued yet.");
  function revoke({ name }) {
    const effect = name === caller.name ? "You will be signed out" : "Whoever uses it is refused";
    confirmation(
      `Revoke ${name}?`,
      h("p", `${effect} from the next request on. This cannot be undone.`),
      "Revoke",
      () => call("DELETE", `/keys/${encodeURIComponent(name)}`).then(changed),
    );
  }
  const columns = [
    text("Name", (key) => h("b", key.name)),
    text("Role", (key) => key.role),
    text("Issued", (key) => `${moment(key.created_at)} by ${key.created_by}`),
    text("State", (key) => (key.revoked_at ? `Revoked ${moment(key.revoked_at)} by ${key.revoked_by}` : "Active")),
    text("", (key) => !key.revoked_at && button("Revoke", () => revoke(key), { "aria-label": `Revoke ${key.name}` })),
  ];
  return table(columns, keys);
}
