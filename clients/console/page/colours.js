// Rooms' colours, and the rows that show them.

import { element, styled } from "./dom.js";

const NO_ROOM = "#9aa5b1";
const GOLDEN_ANGLE = 137.508;
const LIGHTNESS = [0.7, 0.83, 0.59];
let numbers = new Map();

// Rooms are numbered as they were first taught, then as the model and the timeline have them. So a
// reload changes no colour, and nor does teaching a new room.
export function numberRooms({ taught, route, past }) {
  const names = new Set([
    ...taught.tours.flatMap((tour) => tour.rooms ?? []).map((room) => room.name),
    ...route.rooms,
    ...past.timeline.map((stay) => stay.room),
  ]);
  names.delete(null);
  numbers = new Map([...names].map((name, number) => [name, number]));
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
