// The map: the robot with its uncertainty, its track and the last revisit, over the taught route.
// Poses from live keyframes come with no route.

import { colourOf } from "./colours.js";
import { byId, element, setList, setText, show } from "./dom.js";
import { boundsOf, drawRoute, pointsOn, projection } from "./route.js";
import { known, now } from "./store.js";
import { ago, duration } from "./words.js";

const TRACK_SECONDS = 60;
const UNCONFIRMED_SECONDS = 3;
const ZOOM = 4;
const GRID_METRES = 4;
const CHI_SQUARED_95 = 5.991;

const box = byId("map-box");
// `focus` is the middle of a zoomed view. The map of the robot is shown until another is chosen.
const choice = { map: null, robotsMap: undefined, focus: null };
let shown = {};
let maps = [];

// The axes of the 95% ellipse are the covariance's eigenvectors, of length sqrt(chi^2 eigenvalue).
function ellipseOf([xx, xy, , , yy]) {
  const [mean, spread] = [(xx + yy) / 2, Math.hypot((xx - yy) / 2, xy)];
  const [major, minor] = [mean + spread, mean - spread].map((variance) =>
    Math.sqrt(CHI_SQUARED_95 * Math.max(variance, 0)));
  return { major, minor, angle: Math.atan2(2 * xy, xx - yy) / 2 };
}

function setAttributes(id, attributes) {
  for (const [name, value] of Object.entries(attributes)) byId(id).setAttribute(name, value);
}

const degrees = (radians) => (radians * 180) / Math.PI;

function drawRobot(pose, view) {
  setAttributes("robot-mark", { visibility: pose ? "visible" : "hidden" });
  if (!pose) return;
  const { major, minor, angle } = ellipseOf(pose.covariance);
  setAttributes("robot-mark", { transform: `translate(${view.pixel(pose)})` });
  setAttributes("robot-arrow", { transform: `rotate(${-degrees(pose.heading)})` });
  setAttributes("robot-doubt",
    { rx: major * view.scale, ry: minor * view.scale, transform: `rotate(${-degrees(angle)})` });
}

// Dots, since a robot that was lost or carried did not drive from one to the next.
function drawPast(track, revisit, view) {
  setAttributes("track", { d: track.map((place) => `M${view.pixel(place)}h0`).join("") });
  const [before, again] = revisit?.places.map(view.pixel) ?? [];
  setAttributes("revisit-marks", { d: revisit ? `M${before}L${again}` : "" });
  show("revisit-key", revisit);
  if (revisit) setText("revisit-key", `Both places of a revisit, ${ago(now() - revisit.captured)}`);
}

function describe({ status, pose }) {
  if (status?.hints === null) return "No pose: matching is turned off, with the hints.";
  if (!pose) return "No pose at present.";
  if (pose.state !== "located") return "Lost: the camera has matched no view that has a pose.";
  const where = `${pose.x.toFixed(1)}, ${pose.y.toFixed(1)} m`;
  const doubt = ellipseOf(pose.covariance).major.toFixed(1);
  return `${pose.map === null ? "At" : `On ${pose.map} at`} ${where}, ` +
    `heading ${Math.round(degrees(pose.heading))}°, within ${doubt}\u00a0m.` +
    (pose.fix_age > UNCONFIRMED_SECONDS ? ` Unconfirmed for ${duration(pose.fix_age)}.` : "");
}

function chooseMap(pose) {
  const before = choice.map;
  if (pose && pose.map !== choice.robotsMap) choice.map = choice.robotsMap = pose.map;
  if (!maps.includes(choice.map)) choice.map = pose ? pose.map : maps[0];
  if (choice.map !== before) choice.focus = null;
  setList("map-choice", maps, (name) => element("option", "", name ?? "Unnamed map"));
  show("map-choice", maps.length > 1);
  if (document.activeElement !== byId("map-choice")) {
    byId("map-choice").selectedIndex = maps.indexOf(choice.map);
  }
}

// Whole cells of a grid, so that the view holds still while the robot moves within them.
function boundsAround(places) {
  const corners = (round) => places.map(({ x, y }) =>
    ({ x: GRID_METRES * round(x / GRID_METRES), y: GRID_METRES * round(y / GRID_METRES) }));
  return boundsOf([Math.floor, Math.ceil].flatMap(corners));
}

// The view takes in the route or, where there is none, the `places` that are drawn over it.
function drawBackground(route, places) {
  if (shown.route !== route || shown.map !== choice.map) {
    const points = pointsOn(route, choice.map);
    shown = { route, map: choice.map, points, bounds: points.length && boundsOf(points) };
  }
  if (!shown.points.length) shown.bounds = boundsAround(places);
  const { width, height } = shown.bounds;
  box.style.aspectRatio = shown.points.length ? Math.max(1, Math.min(width / height, 2)) : 1.5;
  const part = choice.focus && { ...choice.focus, width: width / ZOOM, height: height / ZOOM };
  const key = JSON.stringify([part ?? shown.bounds, box.clientWidth, box.clientHeight,
    devicePixelRatio, route.rooms.map(colourOf)]);
  if (key === shown.key) return;
  shown.key = key;
  shown.view = projection(part ?? shown.bounds, box.clientWidth, box.clientHeight);
  drawRoute(shown.points, shown.view);
}

export function drawMap({ route, state, past }) {
  const located = state.pose?.state === "located" ? state.pose : null;
  const track = past.track.filter(({ time }) => now() - time < TRACK_SECONDS);
  const visited = located ? [...track, located] : track;
  maps = [...new Set([...route.floors, ...visited.map((place) => place.map)])];
  show("map", maps.length || state.pose);
  for (const id of ["map-box", "map-zoom", "map-keys"]) show(id, maps.length);
  setText("pose", describe(state));
  chooseMap(located);
  if (!maps.length) return;

  const isHere = (place) => place.map === choice.map;
  const pose = located && isHere(located) ? located : null;
  const revisit = past.revisits.findLast(({ places }) => places?.every(isHere));
  // A zoomed view follows a robot that drives out of it.
  if (choice.focus && shown.robot && pose && !shown.view.shows(shown.view.pixel(pose))) {
    choice.focus = { x: pose.x, y: pose.y };
  }
  drawBackground(route, [...visited.filter(isHere), ...revisit?.places ?? []]);
  shown.robot = pose && shown.view.shows(shown.view.pixel(pose)) ? pose : null;
  drawRobot(pose, shown.view);
  drawPast(track.filter(isHere), revisit, shown.view);
  setText("map-zoom", choice.focus ? "Whole map" : "Zoom in");
}

function look(focus, map = choice.map) {
  Object.assign(choice, { focus: focus && { x: focus.x, y: focus.y }, map });
  shown.robot = null;
  drawMap(known);
}

new ResizeObserver(() => requestAnimationFrame(() => drawMap(known))).observe(box);
box.onclick = ({ offsetX, offsetY }) => look(shown.view.place(offsetX, offsetY));
byId("map-zoom").onclick = () => look(choice.focus ? null : shown.robot ?? shown.bounds);
byId("map-choice").onchange = ({ target }) => look(null, maps[target.selectedIndex]);
