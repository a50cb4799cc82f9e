// Calls to the public API. Addresses are relative, so the workbench runs behind any path prefix.

import { go, withQuery } from "./address.js";
import { currentKey, forgetKey } from "./session.js";
import { inPlainWords } from "./words.js";

export class Refusal extends Error {
  constructor(message, status) {
    super(inPlainWords(message));
    this.status = status;
  }
}

/** `body` goes as JSON. With a `file` it is a form, in which any `body` is the field `request`. */
export async function send(method, path, { body, file, query, key } = {}) {
  // No header can hold other characters, and no key does: the service refuses it like any wrong one.
  const headers = new Headers({ "X-API-Key": (key ?? currentKey() ?? "").replace(/[^ -~]/g, "?") });
  let payload = body && JSON.stringify(body);
  if (file) {
    const form = new FormData();
    form.append("file", await contentsOf(file), file.name);
    if (payload) form.append("request", payload);
    payload = form;
  } else if (payload) {
    headers.set("Content-Type", "application/json");
  }
  const reply = await fetch(withQuery(`api/v1${path}`, query), { method, headers, body: payload }).catch(() => {
    throw new Refusal("The service does not answer. Check that it is running, then try again.");
  });
  if (reply.ok) return reply;
  if (reply.status === 401) {
    if (!key && currentKey()) {
      forgetKey();
      go();
    }
    throw new Refusal("This key is not valid. It may be mistyped, or revoked.", 401);
  }
  const problem = await reply.json().catch(() => ({}));
  throw new Refusal(problem.detail ?? `The service answered with status ${reply.status}.`, reply.status);
}

// A file that was saved again since it was picked cannot be read, and `fetch` would blame the network.
async function contentsOf(file) {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Refusal(`${file.name} has changed or moved since you chose it. Choose it again.`);
  });
  return new Blob([bytes]);
}

export const call = async (...request) => (await send(...request)).json();
export const get = (path, query) => call("GET", path, { query });
export const list = async (path, query) => (await get(path, query)).items;
export const post = (path, body) => call("POST", path, { body });
export const put = (path, body) => call("PUT", path, { body });
export const pathOf = (process, rest = "") => `/processes/${encodeURIComponent(process.name)}${rest}`;

/** Saves a reply as a download, under the name that the service gave it unless one is given here. */
export async function save(reply, name) {
  const disposition = reply.headers.get("Content-Disposition") ?? "";
  const [, encoded] = disposition.match(/filename\*=UTF-8''([^;]+)/i) ?? [];
  const [, plain] = disposition.match(/filename="([^"]+)"/) ?? [];
  const link = document.createElement("a");
  link.download = name ?? (encoded ? decodeURIComponent(encoded) : (plain ?? "download"));
  link.href = URL.createObjectURL(await reply.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return link.download;
}
