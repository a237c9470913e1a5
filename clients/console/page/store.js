// All that the page knows of the robot, kept up to date. Each change is an event of `changes`.

import { showText } from "./dom.js";
import { get, poll, post } from "./server.js";
import { sentence } from "./words.js";

const STATE_PATIENCE_MS = 2500;
const INTERVALS_MS = { state: 200, past: 500, taught: 5000, route: 500 };

export const changes = new EventTarget();
export const known = {
  state: {},
  past: { now: 0, timeline: [], track: [], revisits: [] },
  taught: { rooms: [], tours: [] },
  route: { model: null, rooms: [], floors: [], x: [] },
};

// Of two answers that overtake each other, that to the later request stays.
const askedAt = {};
async function learn(part, answer) {
  const asked = performance.now();
  const value = await Promise.resolve(answer).catch(() => null);
  if (!value || asked < askedAt[part]) return;
  askedAt[part] = asked;
  known[part] = { ...value, learnt: Date.now() };
  changes.dispatchEvent(new Event(part));
}

// The console's clock, which runs on while it is out of reach.
export const now = () => known.past.now + (Date.now() - known.past.learnt) / 1000;

const teachingProgress = ({ status }) =>
  `${status?.run} ${status?.teaching?.frames} ${status?.taught_changed}`;

// Its `floors` are the maps that have a route to draw.
async function getRoute() {
  const route = await get("map");
  return { ...route, floors: [...new Set(route.map)].map((index) => route.maps[index]) };
}

const refresh = {
  // With no answer, nothing that was true a moment ago stays on show as if it still were.
  async state() {
    const before = teachingProgress(known.state);
    await learn("state",
      get("state", null, STATE_PATIENCE_MS).catch((error) => ({ offline: error.message })));
    if (teachingProgress(known.state) !== before) refresh.taught();
  },
  past: () => learn("past", get("past", null, STATE_PATIENCE_MS)),
  taught: () => known.state.status && learn("taught", get("taught")),
  route() {
    const { status } = known.state;
    return status && status.model !== known.route.model && learn("route", getRoute());
  },
};

export function follow() {
  for (const [part, step] of Object.entries(refresh)) poll(step, INTERVALS_MS[part]);
  document.addEventListener("visibilitychange", () => learn("state", {}));
}

// Posts an action, and gives its reply. A refusal gives null, and goes in the element `complaint`.
export async function act(complaint, path, body) {
  showText(complaint, "");
  const reply = await post(path, body).catch((error) => {
    showText(complaint, sentence(error.message));
    return null;
  });
  await Promise.all([refresh.state(), refresh.taught()]);
  return reply;
}
