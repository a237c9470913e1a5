// The last revisits, newest first, with their two views where the console saw both.

import { roomRow } from "./colours.js";
import { element, image, setList, showText } from "./dom.js";
import { urlOf } from "./server.js";
import { now } from "./store.js";
import { ago, counted, duration, percent } from "./words.js";

const view = (id, index) => element("figure", "", image(urlOf("seen", { id }), ""),
  element("figcaption", "quiet", ["Before", "Again"][index]));

function row({ match, stamp, score, captured, count, pictures = [] }) {
  const earlier = duration(Math.abs(stamp.sec - match.stamp.sec));
  return roomRow(match.room, match.room ?? "Unnamed place",
    element("span", "figure", `${percent(score)} sure`),
    element("span", "quiet", `${counted(count, "hint")}, ${ago(now() - captured)}. ` +
      `Seen ${earlier} before that.`),
    element("div", "pair", ...pictures.map(view)));
}

export function drawRevisits({ past: { revisits }, state: { status } }) {
  setList("hints", [...revisits].reverse(), row);
  showText("no-hints", !revisits.length && (status?.hints === null ? "Hints are turned off."
    : "A hint appears when the robot returns to a view that it remembers."));
}
