// Building the page. Text only ever goes in as text, so a room's name cannot become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// Leaves unchanged text alone, so that a screen reader does not repeat it.
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function show(id, visible) {
  byId(id).hidden = !visible;
}

export function showText(id, text) {
  setText(id, text ?? "");
  show(id, text);
}

// Rebuilds a list only when its items change, so that a button stays under the finger on it.
const drawn = new Map();
export function setList(id, items, draw) {
  const key = JSON.stringify(items);
  if (drawn.get(id) === key) return;
  drawn.set(id, key);
  byId(id).replaceChildren(...items.map(draw));
}

// Neighbours in this list are far apart in hue. A room keeps the colour that it got first.
const PALETTE = ["#14a898", "#f0902a", "#4a86e8", "#d9568b", "#7cae34", "#9068dc", "#d9b526",
  "#2fb1d8", "#dd6049", "#a17a56"];
const NO_ROOM = "#9aa5b1";
const colours = new Map([[null, NO_ROOM]]);
export function tinted(node, room = null) {
  if (!colours.has(room)) colours.set(room, PALETTE[(colours.size - 1) % PALETTE.length]);
  node.style.setProperty("--room", colours.get(room));
  return node;
}

export function roomRow(room, label, ...cells) {
  return tinted(element("li", "", element("span", "name", label), ...cells), room);
}

export function barRow(room, share, figure, ...cells) {
  const bar = element("span", "bar");
  bar.style.setProperty("--share", `${100 * share}%`);
  return roomRow(room, room, bar, element("span", "figure", figure), ...cells);
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// A program's message as a sentence. Our programs' names keep their small letter.
export const sentence = (text) =>
  text.replace(/^(?!roomd|roomctl)./, (letter) => letter.toUpperCase()).replace(/[^.?!]$/, "$&.");

export function duration(seconds) {
  const units = [["days", 86400], ["h", 3600], ["min", 60]];
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${Math.round(seconds / size)} ${unit}`;
}
