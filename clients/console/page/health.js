// The badge in the header, the problems with their remedies, and the daemon's status as tiles.

import { element, setList, setText, show, showText } from "./dom.js";
import { duration, sentence } from "./words.js";

const BLIND = "The camera's view is dark, covered or blank. Clear the lens, or turn on a light.";

function badge({ status, room, absence, offline }) {
  if (offline) return ["Offline", "bad"];
  if (absence) return ["roomd is away", "bad"];
  if (!status) return ["Connecting", "warn"];
  if (status.camera !== "ok" || !room) return ["No frames", "bad"];
  return room.state === "blind" ? ["Blind", "warn"] : ["Live", "good"];
}

// That nothing has been trained yet is no problem: the page says what to do next.
const isFirstStep = (problem) => problem.includes("'roomctl teach ROOM'");

function problems({ status, room, absence, offline }) {
  return [offline, absence, room?.state === "blind" && BLIND, ...status?.problems ?? []]
    .filter((problem) => problem && !isFirstStep(problem));
}

function tiles({ status, room }) {
  const warnIf = (poor) => (poor ? "warn" : "");
  const { hints, latency_ms: latency } = status;
  const camera = status.camera === "ok" && room?.state === "blind" ? "blind" : status.camera;
  return [
    ["Camera", camera, camera === "ok" ? "" : "bad"],
    ["Frames a second", `${status.fps.toFixed(1)} of ${status.target_fps}`,
      warnIf(status.fps < 0.8 * status.target_fps)],
    ["Latency, p99", `${latency.p99.toFixed(1)} ms`, ""],
    ["Frames lost", `${status.dropped + status.damaged}`,
      warnIf(status.dropped + status.damaged > 0.05 * status.frames)],
    ["Model", status.model?.slice(0, 8) ?? "none", warnIf(!status.model)],
    ["Keyframes", hints ? `${status.keyframes}` : "hints off",
      hints?.storage === "failed" ? "bad" : ""],
    ["Running for", duration(status.uptime), ""],
    ["Source", status.source, ""],
  ];
}

export function drawHealth({ state }) {
  const [text, tone] = badge(state);
  showText("link", text, `badge ${tone}`);
  if (state.status) setText("robot", state.status.robot);
  setList("problems", problems(state), (problem) =>
    element("li", `notice ${tone === "bad" ? tone : "warn"}`, sentence(problem)));
  show("vitals", state.status);
  setList("health", state.status ? tiles(state) : [], ([name, value, tint]) =>
    element("div", tint, element("dt", "", name), element("dd", "", value)));
}
