import { go } from "../address.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { checkbox, field, form, submitButton, tick } from "../parts/fields.js";
import { hint, notice } from "../parts/notices.js";
import { keepKey } from "../session.js";
import { brand } from "../shell.js";

export function signIn(wasRefused) {
  const typed = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  const keep = checkbox(false);
  async function submit() {
    const key = typed.value.trim();

    await call("GET", "/me", { key });
    keepKey(key, keep.checked);
    go();
  }
  document.title = "Sign in · Jointwise";
  const content = [
    wasRefused && notice("warning", "The key was not accepted. It may have been revoked."),
    field("Key", typed),
    tick("Stay signed in on this computer", keep),
    submitButton("Sign in"),
  ];
  return h(
    "main.entrance",
    h(
      "section.card",
      brand(),
      h("p", "Predict a joint's quality, and know when the prediction can be trusted."),
      form(submit, content),
      hint("Ask your administrator for a key. The first one is printed when the service first starts."),
    ),
  );
}
