// Numbers and programs' messages, as the page words them.

// Only all is 100%.
export const percent = (share) => `${Math.min(Math.round(100 * share), share < 1 ? 99 : 100)}%`;
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const quoted = (name) => `“${name}”`;

export function duration(seconds) {
  const units = [["days", 86400], ["h", 3600], ["min", 60]];
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${Math.round(seconds / size)} ${unit}`;
}

export const ago = (seconds) => (seconds < 2 ? "just now" : `${duration(seconds)} ago`);

export function stopwatch(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  return `${Math.floor(whole / 60)}:${`${whole % 60}`.padStart(2, "0")}`;
}

// Someone with a phone has no terminal, so a command gives way to the button that does the same.
const BUTTONS = new Map([["teach ROOM", "Teach"], ["teach --stop", "Stop"], ["train", "Train"],
  ["rollback", "Previous model"], ["undo", "Undo"], ["rooms", "Taught rooms"],
  ["rooms rename", "Edit"], ["tours remove", "Edit"]]);

const withButtons = (text) => text.replace(/([Rr]un )?'roomctl ([^']*)'/g, (all, run, command) =>
  (BUTTONS.has(command) ? `${run ? "press " : ""}${BUTTONS.get(command)}` : all));

// Our programs' names keep their small letter.
export const sentence = (text) => withButtons(text.replace(/^roomctl: /, ""))
  .replace(/^(?!roomd|roomctl)./, (letter) => letter.toUpperCase()).replace(/[^.?!]$/, "$&.");
