// Rooms' colours, and the rows that show them.

import { element, styled } from "./dom.js";

const NO_ROOM = "#9aa5b1";
const GOLDEN_ANGLE = 137.508;
const LIGHTNESS = [0.7, 0.83, 0.59];
// A room keeps its number whatever is taught, dropped or trained. The tab's history entry carries
// the numbers through a reload.
const numbers = new Map(history.state);

// A new tab waits for all the names, so that their order does not depend on which answer is first.
export function numberRooms({ state: { status, absence }, taught, route, past }) {
  if (!absence && !(taught.learnt && route.model === status?.model)) return;
  const count = numbers.size;
  for (const name of [
    ...taught.tours.flatMap((tour) => tour.rooms ?? []).map((room) => room.name),
    ...route.rooms,
    ...past.timeline.map((stay) => stay.room),
  ]) {
    if (name !== null && !numbers.has(name)) numbers.set(name, numbers.size);
  }
  if (numbers.size > count) history.replaceState(numbers, "");
}

// Hues a golden angle apart, in three shades: the first 21 are all easy to tell apart.
export function colourOf(room) {
  const number = numbers.get(room);
  if (number === undefined) return NO_ROOM;
  return `oklch(${LIGHTNESS[number % 3]} 0.14 ${Math.round(185 + GOLDEN_ANGLE * number) % 360})`;
}

export const tinted = (node, room) => styled(node, { "--room": colourOf(room) });

export const roomRow = (room, label, ...cells) =>
  tinted(element("li", "", element("span", "name", label), ...cells), room);

export const barRow = (room, share, figure, ...cells) => roomRow(room, room,
  styled(element("span", "bar"), { "--share": `${100 * share}%` }),
  element("span", "figure", figure), ...cells);
