// What the robot sees and makes of it: the picture, the room, the timeline and the hints.

import {
  barRow, byId, counted, duration, element, percent, roomRow, setList, setText, show, showText,
  tinted,
} from "./dom.js";
import { getPicture, poll } from "./server.js";

const FRAME_INTERVAL_MS = 100;
const SHOWN_SCORES = 3;
const SHOWN_STAYS = 4;
const TIMELINE_SPANS = [60, 120, 300, 600];
const UNNAMED = { unknown: "Unknown place", blind: "Cannot see" };

const camera = { working: false, inSight: true, aspect: undefined, run: undefined };
let stopWaiting = () => {};

async function drawFrame() {
  if (!camera.working || !camera.inSight) return;
  const picture = await new Promise((resolve) => {
    stopWaiting = () => resolve(null);
    getPicture("frame").then(resolve, stopWaiting);
  });
  show("view", picture && camera.working);
  if (!picture) return;
  const view = byId("view");
  view.height = picture.height;
  view.width = camera.aspect ? Math.round(picture.height * camera.aspect) : picture.width;
  view.getContext("2d").drawImage(picture, 0, 0, view.width, view.height);
  picture.close();
}

// The daemon encodes a frame only when asked, so ask only while the picture is on screen.
export function followCamera() {
  new IntersectionObserver((changes) => {
    camera.inSight = changes.at(-1).isIntersecting;
  }).observe(byId("view").parentNode);
  poll(drawFrame, FRAME_INTERVAL_MS);
}

function verdict(status, room) {
  if (!status) return ["Not connected", "This page keeps trying"];
  if (status.camera !== "ok") return ["No frames", `The camera is ${status.camera}`];
  if (!room) return ["No frames", "None has been labelled lately"];
  if (room.room != null) return [room.room, `This frame alone: ${room.raw}`];
  if (room.state === "blind") return [UNNAMED.blind, "The view is dark, covered or blank"];
  if (room.best == null) return ["No rooms yet", "Teach two rooms or more, then train"];
  return [UNNAMED.unknown, `No taught room fits. The nearest is ${room.best}`];
}

function drawRoom(status, room) {
  const [title, note] = verdict(status, room);
  const named = room?.room != null;
  setText("room", title);
  byId("room").classList.toggle("unnamed", !named);
  setText("room-note", note);
  setText("confidence", named ? percent(room.confidence) : "");
  tinted(byId("confidence").parentNode, room?.room);
  const scores = Object.entries(room?.scores ?? {}).sort((a, b) => b[1] - a[1]);
  setList("scores", scores.slice(0, SHOWN_SCORES),
    ([name, score]) => barRow(name, score, percent(score)));
}

const ago = (seconds) => (seconds < 2 ? "just now" : `${duration(seconds)} ago`);

function drawTimeline({ now, timeline }) {
  const known = now - (timeline[0]?.from ?? now);
  const span = TIMELINE_SPANS.find((seconds) => seconds >= known) ?? TIMELINE_SPANS.at(-1);
  const fromRight = (time) => `${(100 * (now - time)) / span}%`;
  const label = (stay) => stay.room ?? UNNAMED[stay.state];
  const shown = timeline.filter((stay) => stay.until > now - span);
  byId("timeline").replaceChildren(...shown.map((stay) => {
    const block = tinted(element("span", ""), stay.room);
    block.style.right = fromRight(stay.until);
    block.style.left = `calc(100% - ${fromRight(stay.from)})`;
    return block;
  }));
  setText("timeline-start", `${span / 60} min ago`);
  const stays = timeline.filter((stay) => stay.until - stay.from >= 1).slice(-SHOWN_STAYS);
  const rows = stays.reverse().map((stay) => [stay.room, label(stay),
    `${duration(stay.until - stay.from)}, until ${ago(now - stay.until).replace("just ", "")}`]);
  setList("stays", rows,
    ([room, text, when]) => roomRow(room, text, element("span", "quiet", when)));
}

function drawHints({ now, hints, status }) {
  const rows = [...hints].reverse().map(({ match, stamp, score, received, count }) => [
    match.room,
    percent(score),
    `${counted(count, "hint")}, ${ago(now - received)}. ` +
      `Seen ${duration(Math.abs(stamp.sec - match.stamp.sec))} before that.`,
  ]);
  setList("hints", rows, ([room, score, when]) => roomRow(room, room ?? "Unnamed place",
    element("span", "figure", score), element("span", "quiet", when)));
  const idle = status?.hints === null ? "Hints are turned off."
    : "A hint appears when the robot returns to a view that it remembers.";
  showText("no-hints", rows.length ? "" : idle);
}

export function drawLive(state) {
  camera.working = state.status?.camera === "ok";
  camera.aspect = state.snapshot?.aspect ?? camera.aspect;
  if (!camera.working) show("view", false);
  // A daemon that has gone will not answer the request that it was given.
  if (camera.run !== state.status?.run) stopWaiting();
  camera.run = state.status?.run;
  drawRoom(state.status, camera.working ? state.room : undefined);
  drawTimeline(state);
  drawHints(state);
}
