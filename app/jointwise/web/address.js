// Where the user is: `#/page`, or `#/p/PROCESS/page/tab?version=2`.

export function currentPlace() {
  const [path, search] = location.hash.slice(2).split("?");
  const steps = path.split("/").map(decodeURIComponent);
  const [process, page, tab] = steps[0] === "p" ? steps.slice(1) : [undefined, ...steps];
  return { process, page: page || (process ? "model" : "processes"), tab, query: new URLSearchParams(search) };
}

export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, given]) => [given].flat().map((value) => [name, value]));
  const search = String(new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")));
  return search ? `${path}?${search}` : path;
}

export const addressOf = (process, page, query) => withQuery(`#/p/${encodeURIComponent(process.name)}/${page}`, query);

/** Draws the page anew, even if the address stays the same. */
export function go(address = location.hash) {
  if (address === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}
