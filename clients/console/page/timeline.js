// The rooms of the last minutes, with a legend, and a readout for the moment that is pointed at.

import { roomRow, tinted } from "./colours.js";
import { byId, element, setList, setText, show, styled } from "./dom.js";
import { UNNAMED } from "./live.js";
import { known, now } from "./store.js";
import { ago, duration } from "./words.js";

// Seconds shown, and between the marks of the axis.
const SCALES = [[60, 15], [120, 30], [300, 60], [600, 120]];
// The last stay is known up to the last poll, and goes on for all that the page can tell.
const LAG_SECONDS = 2;

const scrubber = byId("scrubber");
let picked = null;

const labelOf = (stay) => stay.room ?? UNNAMED[stay.state];
const clockTime = (time) => new Date(Date.now() - 1000 * (now() - time)).toLocaleTimeString();

function readout(timeline, time) {
  const stay = timeline.findLast(({ from }) => from <= time);
  const what = stay && time < stay.until + LAG_SECONDS
    ? `${labelOf(stay)}, for ${duration(stay.until - stay.from)} from ${clockTime(stay.from)}`
    : "no labels";
  return `${picked === null ? "Now" : `${clockTime(time)}, ${ago(now() - time)}`}: ${what}`;
}

function drawLegend(stays) {
  const keys = new Map(stays.map((stay) => [stay.room ?? ` ${stay.state}`, stay]));
  setList("legend", [...keys.keys()].sort(), (key) => {
    const stay = keys.get(key);
    return Object.assign(roomRow(stay.room, labelOf(stay)), { className: stay.state });
  });
}

export function drawTimeline({ past: { timeline } }) {
  const end = now();
  const age = end - (timeline[0]?.from ?? end);
  const [span, step] = SCALES.find(([seconds]) => seconds >= age) ?? SCALES.at(-1);
  const place = (time) => `${(100 * Math.max(0, 1 - (end - time) / span)).toFixed(2)}%`;
  const stays = timeline.filter((stay) => stay.until > end - span);
  setList("timeline", stays, (stay) => styled(tinted(element("span", stay.state), stay.room),
    { left: place(stay.from), right: `calc(100% - ${place(stay.until)})` }), (stay) => stay.from);
  const marks = Array.from({ length: span / step + 1 }, (_, index) => span - index * step);
  setList("axis", marks, (seconds) => element("span", "",
    !seconds ? "now" : step < 60 ? `−${seconds} s` : `−${seconds / 60} min`));
  drawLegend(stays);

  if (picked < end - span) picked = null;
  scrubber.min = -span;
  scrubber.value = (picked ?? end) - end;
  show("cursor", picked !== null);
  byId("cursor").style.left = place(picked ?? end);
  setText("readout", readout(timeline, picked ?? end));
  scrubber.ariaValueText = byId("readout").textContent;
}

function pick(seconds) {
  picked = seconds < 0 ? now() + seconds : null;
  drawTimeline(known);
}

scrubber.oninput = () => pick(scrubber.valueAsNumber);
// Not every phone moves a slider to a tap, and a mouse should not have to click.
scrubber.onpointerdown = scrubber.onpointermove = ({ offsetX }) =>
  pick(scrubber.min * (1 - offsetX / scrubber.clientWidth));
