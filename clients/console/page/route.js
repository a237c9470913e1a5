// The taught route of one map, coloured and named by room. It is drawn only when the view changes.

import { colourOf } from "./colours.js";
import { byId, element, setList, styled } from "./dom.js";

const MARGIN = 26;
const MIN_EXTENT_METRES = 4;
const GAP_METRES = 1.5; // points further apart were not driven one after the other
const STEP_PIXELS = 2;
const NAME = { letters: 22, padding: 5, height: 18 };

export const pointsOn = (route, map) => route.x.map((x, index) => (
  { x, y: route.y[index], room: route.rooms[route.room[index]] ?? null }
)).filter((_, index) => route.maps[route.map[index]] === map);

// The middle and the size, in metres.
export function boundsOf(points) {
  const [[x, width], [y, height]] = ["x", "y"].map((axis) => {
    const [low, high] = [Math.min, Math.max].map((pick) =>
      points.reduce((most, point) => pick(most, point[axis]), points[0][axis]));
    return [(low + high) / 2, Math.max(high - low, MIN_EXTENT_METRES)];
  });
  return { x, y, width, height };
}

// Between metres, with y upwards, and the pixels of a box that shows `bounds`.
export function projection(bounds, width, height) {
  const scale =
    Math.min((width - 2 * MARGIN) / bounds.width, (height - 2 * MARGIN) / bounds.height);
  const [left, top] = [bounds.x - width / 2 / scale, bounds.y + height / 2 / scale];
  return {
    scale, width, height,
    pixel: ({ x, y }) => [scale * (x - left), scale * (top - y)],
    place: (x, y) => ({ x: left + x / scale, y: top - y / scale }),
    shows: ([x, y]) => x >= 0 && x <= width && y >= 0 && y <= height,
  };
}

// For each room, its path and the pixels of it that are in view.
function trace(points, view) {
  const rooms = new Map();
  let last = null;
  for (const point of points) {
    const pixel = view.pixel(point);
    const step = last ? Math.hypot(pixel[0] - last.pixel[0], pixel[1] - last.pixel[1]) : Infinity;
    if (!view.shows(pixel) || (step < STEP_PIXELS && last.room === point.room)) continue;
    if (!rooms.has(point.room)) rooms.set(point.room, { path: new Path2D(), pixels: [] });
    const { path, pixels } = rooms.get(point.room);
    const isJoined = step < GAP_METRES * view.scale + STEP_PIXELS;
    if (!isJoined || last.room !== point.room) path.moveTo(...isJoined ? last.pixel : pixel);
    path.lineTo(pixel[0] + 0.01, pixel[1]); // a line of no length would not be drawn
    pixels.push(pixel);
    last = { pixel, room: point.room };
  }
  return rooms;
}

// Long names tend to differ at one end, so the middle goes.
function shortened(name) {
  const letters = [...name];
  const half = NAME.letters / 2 - 1;
  return letters.length <= NAME.letters ? name
    : `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
}

// Each name goes on its room's own route, as near the middle as it is clear of the other names.
function placeNames(rooms, view, pen) {
  const names = [];
  for (const [room, { pixels }] of rooms) {
    if (room === null) continue;
    const text = shortened(room);
    const reach = pen.measureText(text).width / 2 + NAME.padding;
    const mean = (axis) => pixels.reduce((sum, pixel) => sum + pixel[axis], 0) / pixels.length;
    const [middleX, middleY] = [mean(0), mean(1)];
    const position = pixels.map(([x, y]) => ({
      text, reach, y, x: Math.max(reach, Math.min(x, view.width - reach)),
      offCentre: Math.hypot(x - middleX, y - middleY),
    })).sort((a, b) => a.offCentre - b.offCentre).find(({ x, y }) => names.every((other) =>
      Math.abs(other.y - y) > NAME.height || Math.abs(other.x - x) > other.reach + reach));
    if (position) names.push(position);
  }
  return names;
}

export function drawRoute(points, view) {
  const canvas = byId("route");
  canvas.width = view.width * devicePixelRatio;
  canvas.height = view.height * devicePixelRatio;
  const pen = Object.assign(canvas.getContext("2d"), { lineCap: "round", lineJoin: "round" });
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineWidth = Math.max(3, Math.min(9, view.scale / 4));
  const rooms = trace(points, view);
  for (const [room, { path }] of rooms) {
    pen.strokeStyle = colourOf(room);
    pen.stroke(path);
  }
  pen.font = getComputedStyle(byId("map-names")).font;
  setList("map-names", placeNames(rooms, view, pen), ({ text, x, y }) =>
    styled(element("span", "", text), { left: `${x}px`, top: `${y}px` }));

  const quarter = view.width / 4 / view.scale;
  const decade = 10 ** Math.floor(Math.log10(quarter));
  const metres = decade * [5, 2, 1].find((times) => times * decade <= quarter);
  styled(byId("map-scale"), { width: `${metres * view.scale}px` }).textContent = `${metres} m`;
}
