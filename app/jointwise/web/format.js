// Numbers and times as an engineer writes and reads them.

export const NONE = "–";
const minus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace(/^-/, "−");

export const rounded = (value, digits = 4) => Number(value.toPrecision(digits));

/** To so many significant digits, and never fewer than the whole number has. */
export function number(value, digits = 3) {
  if (value == null) return NONE;
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e9)) return minus(value.toExponential(digits - 1));
  return minus(String(size >= 10 ** digits ? Math.round(value) : rounded(value, digits)));
}

export const fixed = (value, places) => (value == null ? NONE : minus(value.toFixed(places)));

/** With as many decimals as give `spread` two significant digits. `round` may be Math.floor or Math.ceil. */
export function toSpread(value, spread, round = Math.round) {
  const places = Math.max(1 - Math.floor(Math.log10(spread)), 0);
  return places <= 8 ? fixed(round(value * 10 ** places) / 10 ** places, places) : number(value, 4);
}

/** An error or a deviation, to two significant digits, zeros included. */
export const errorSize = (value, unit) => withUnit(value ? toSpread(value, value) : number(value), unit);

/** Rounding never makes a share all or nothing. */
export function percent(share) {
  if (share == null) return NONE;
  if (share > 0.999 && share < 1) return "> 99.9%";
  if (share < 0.001 && share > 0) return "< 0.1%";
  return `${rounded(100 * share, share > 0.99 ? 3 : share < 0.01 ? 1 : 2)}%`;
}

/** An estimated probability, which is never certain. */
export const chance = (probability) =>
  probability == null ? NONE : percent(Math.min(Math.max(probability, 1e-9), 1 - 1e-9));

export const count = (value) => value.toLocaleString("en").replaceAll(",", "\u202f");
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const withUnit = (text, unit) =>
  unit && text !== NONE ? `${text}${unit === "°" ? "" : "\u00a0"}${unit}` : text;
export const quantity = (value, unit, digits) => withUnit(number(value, digits), unit);
export const titled = ({ name, unit }) => (unit ? `${name} [${unit}]` : name);
export const span = ({ min, max }) => (min === max ? number(min, 4) : `${number(min, 4)} to ${number(max, 4)}`);
export const setting = (value, unit) => (typeof value === "number" ? quantity(value, unit, 6) : (value ?? NONE));
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/** A first word that may be a variable's name keeps its case. */
export const sentence = (text) =>
  text.replace(/^(the|training) /, (word) => word[0].toUpperCase() + word.slice(1)).replace(/[^.!?]$/, "$&.");

export function bounds(limits, unit) {
  const [low, high] = [limits?.min, limits?.max].map((bound) => (bound == null ? null : number(bound, 6)));
  if (!low && !high) return "none";
  return withUnit(low && high ? `${low} to ${high}` : low ? `≥\u00a0${low}` : `≤\u00a0${high}`, unit);
}

/** In the reader's time zone, as 2027-01-31 14:05:09. */
export function exactMoment(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

export const moment = (time) => exactMoment(time).slice(0, 16);

/** A typed number, with a decimal point or comma. Null for an empty text. */
export function parseNumber(typed) {
  const text = typed.trim().replace("−", "-");
  if (!text) return null;
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new RangeError(`Write ${text.replace(",", ".")} or ${text.replace(",", "")}: ${text} could be either.`);
  }
  const value = Number(text.replace(",", "."));
  if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text) || !Number.isFinite(value)) {
    throw new RangeError("Enter a number, such as 1.25, without its unit.");
  }
  return value;
}
