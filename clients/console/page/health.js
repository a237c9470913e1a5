// The daemon's status as tiles, and its problems in its own words.

import { duration, element, sentence, setList, show } from "./dom.js";

function tiles(status) {
  const warnIf = (poor) => (poor ? "warn" : "");
  const { hints, latency_ms: latency } = status;
  return [
    ["Camera", status.camera, status.camera === "ok" ? "" : "bad"],
    ["Frames a second", `${status.fps.toFixed(1)} of ${status.target_fps}`,
      warnIf(status.fps < 0.8 * status.target_fps)],
    ["Latency, p99", `${latency.p99.toFixed(1)} ms`, ""],
    ["Frames lost", `${status.dropped + status.damaged}`,
      warnIf(status.dropped + status.damaged > 0.05 * status.frames)],
    ["Model", status.model?.slice(0, 8) ?? "none", warnIf(!status.model)],
    ["Keyframes", hints ? `${status.keyframes}` : "hints off", hints?.storage === "failed" ? "bad" : ""],
    ["Source", status.source.split("/").at(-1), ""],
    ["Running for", duration(status.uptime), ""],
  ];
}

export function drawHealth({ status }) {
  show("vitals", status);
  setList("health", status ? tiles(status) : [], ([name, value, tone]) =>
    element("div", tone, element("dt", "", name), element("dd", "", value)));
  setList("problems", status?.problems ?? [], (text) => element("li", "notice warn", sentence(text)));
}
