// Builds elements and formats figures. A string only ever becomes a text node, so no data can become markup.

const LONGEST_CELL = 300;
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
const ESCAPES = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Escapes the characters that are invisible, or that change the direction of text. */
export function printable(text) {
  return text.replace(UNPRINTABLE, (found) => ESCAPES[found] ?? `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Null looks unlike any text, even "NULL". */
export function cell(tag, value) {
  if (value === null) return element(tag, "null", "NULL");
  const made = element(tag, "", printable(value.length > LONGEST_CELL ? `${value.slice(0, LONGEST_CELL)}…` : value));
  made.title = made.textContent;
  return made;
}

export function figure(label, value) {
  return element("div", "", element("dt", "", label), element("dd", "", value));
}

export function problem(title, { code, message, next, ...facts }) {
  const details = Object.entries(facts).map(([name, value]) => figure(name, printable(value)));
  return element(
    "section",
    "problem",
    element("h3", "", title, element("code", "", code)),
    element("p", "", printable(message)),
    element("dl", "", ...details),
    element("p", "next", element("strong", "", "Next "), ...next.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part))),
  );
}

/** Leaves what has not changed in place, so that a selection in it lasts. */
export function show(parent, ...children) {
  const old = parent.childNodes;
  if (old.length !== children.length || children.some((child, index) => !child.isEqualNode(old[index]))) {
    parent.replaceChildren(...children);
  }
}

const known = (format) => (value) => (value === null || value === undefined ? "–" : format(value));

export const whole = known((value) => value.toLocaleString("en"));
export const roughly = known((value) => compact.format(value));

export const bytes = known((value) => {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, value)) / 10));
  const scaled = value / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 100 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
});

export const duration = known((seconds) => {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
});
