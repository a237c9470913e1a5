// Keeps the page in step with the daemon.

import { byId, sentence, setText, showText } from "./dom.js";
import { drawHealth } from "./health.js";
import { drawLive, followCamera } from "./live.js";
import { get, poll } from "./server.js";
import { drawTeaching, followTaught } from "./teach.js";
import { drawTraining } from "./train.js";

const STATE_INTERVAL_MS = 200;

function drawLink({ status, room, absence, offline }) {
  const [text, tone] = offline ? ["Offline", "bad"]
    : absence ? ["roomd is away", "bad"]
    : !status ? ["Connecting", "warn"]
    : status.camera !== "ok" || !room ? ["No frames", "warn"]
    : ["Live", "good"];
  setText("link", text);
  byId("link").className = `badge ${tone}`;
  showText("outage", offline ?? (absence && sentence(absence)));
  if (status) setText("robot", status.robot);
}

// With no answer, nothing that was true a moment ago stays on show as if it still were.
const offlineState = (error) => ({ offline: error.message, now: 0, timeline: [], hints: [] });

async function refresh() {
  const state = await get("state").catch(offlineState);
  for (const draw of [drawLink, drawLive, drawHealth, drawTeaching, drawTraining]) draw(state);
}

poll(refresh, STATE_INTERVAL_MS);
followCamera();
followTaught();
