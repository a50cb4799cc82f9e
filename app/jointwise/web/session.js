// The key. It lasts as long as the tab, unless the user asks for this computer to keep it.

const ITEM = `jointwise key ${location.pathname}`;

export const currentKey = () => sessionStorage.getItem(ITEM) ?? localStorage.getItem(ITEM);

export function keepKey(key, onThisComputer = false) {
  (onThisComputer ? localStorage : sessionStorage).setItem(ITEM, key);
}

export function forgetKey() {
  sessionStorage.removeItem(ITEM);
  localStorage.removeItem(ITEM);
}

/** Takes the key out of a sign-in link, and out of the address bar with it. */
export function takeKeyFromAddress() {
  if (!location.hash.startsWith("#key=")) return;
  const written = location.hash.slice("#key=".length);
  history.replaceState(null, "", location.pathname);
  keepKey(new URLSearchParams(`key=${written.replaceAll("+", "%2B")}`).get("key"));
}
