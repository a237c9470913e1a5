// Draws each part of the page when what it shows has changed.

import { numberRooms } from "./colours.js";
import { drawHealth } from "./health.js";
import { drawLive, followCamera } from "./live.js";
import { drawMap } from "./map.js";
import { drawRevisits } from "./revisits.js";
import { drawRooms, drawUndo } from "./rooms.js";
import { changes, follow, known } from "./store.js";
import { drawTeaching } from "./teach.js";
import { drawTimeline } from "./timeline.js";
import { drawTraining } from "./train.js";

const DRAWN_AFTER = {
  state: [drawLive, drawHealth, drawMap, drawTeaching, drawUndo, drawTraining],
  past: [numberRooms, drawTimeline, drawRevisits],
  taught: [numberRooms, drawRooms, drawUndo, drawTraining],
  route: [numberRooms, drawRooms, drawMap],
};

for (const [part, steps] of Object.entries(DRAWN_AFTER)) {
  changes.addEventListener(part, () => steps.forEach((step) => step(known)));
}
follow();
followCamera();
