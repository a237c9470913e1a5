// What the robot sees, and which room it takes that for.

import { barRow, tinted } from "./colours.js";
import { byId, setList, setText, show, showText } from "./dom.js";
import { poll, request, urlOf } from "./server.js";
import { counted, percent } from "./words.js";

const FRAME_INTERVAL_MS = 100;
const FRAME_PATIENCE_MS = 4000;
const SHOWN_SCORES = 3;
const LONG_NAME = 24;
export const UNNAMED = { unknown: "Unknown place", blind: "Cannot see" };

const camera = { working: false, inSight: true, aspect: undefined, run: undefined };
let stopWaiting = () => {};

async function nextPicture() {
  const response = await request(urlOf("frame"), { patience: FRAME_PATIENCE_MS });
  return createImageBitmap(await response.blob());
}

async function drawFrame() {
  if (!camera.working || !camera.inSight) return;
  const picture = await new Promise((resolve) => {
    stopWaiting = () => resolve(null);
    nextPicture().then(resolve, stopWaiting);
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
  new IntersectionObserver((entries) => {
    camera.inSight = entries.at(-1).isIntersecting;
  }).observe(byId("view").parentNode);
  poll(drawFrame, FRAME_INTERVAL_MS);
}

function verdict(status, room, taughtRooms) {
  if (!status) return ["Not connected", "This page keeps trying"];
  if (status.camera !== "ok") return ["No frames", `The camera is ${status.camera}`];
  if (!room) return ["No frames", "None has been labelled lately"];
  if (room.room != null) return [room.room, ""];
  if (room.state === "blind") return [UNNAMED.blind, ""];
  if (room.best != null) return [UNNAMED.unknown, "No taught room fits"];
  if (!taughtRooms) return ["No rooms yet", "Teach two rooms or more, then press Train"];
  return ["Not trained yet",
    `${counted(taughtRooms, "room")} taught: ${taughtRooms < 2 ? "teach another" : "press Train"}`];
}

function drawRoom(status, room, taught) {
  const [title, note] = verdict(status, room, taught.rooms.length);
  const named = room?.room != null;
  showText("room", title, !named ? "unnamed" : title.length > LONG_NAME ? "long" : "");
  setText("room-note", named ? `${percent(room.confidence)} sure` : note);
  tinted(byId("room").parentNode, room?.room);
  const scores = room?.state === "blind" ? [] : Object.entries(room?.scores ?? {});
  setList("scores", scores.sort((a, b) => b[1] - a[1]).slice(0, SHOWN_SCORES),
    ([name, score]) => barRow(name, score, percent(score)));
}

export function drawLive({ state: { status, room, snapshot }, taught }) {
  camera.working = status?.camera === "ok";
  camera.aspect = snapshot?.aspect ?? camera.aspect;
  if (camera.aspect) document.body.style.setProperty("--aspect", camera.aspect);
  if (!camera.working) show("view", false);
  // A daemon that has gone will not answer the request that it was given.
  if (camera.run !== status?.run) stopWaiting();
  camera.run = status?.run;
  drawRoom(status, camera.working ? room : undefined, taught);
}
