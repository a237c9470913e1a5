// Training: its button, its progress and its result.

import {
  byId, element, percent, roomRow, sentence, setList, setText, show, showText,
} from "./dom.js";
import { act, taughtRooms } from "./teach.js";

function drawProgress({ stage = "Starting", done = 0, total = 0 } = {}) {
  setText("training-stage", stage);
  setText("training-count", total ? `${done} of ${total}` : "");
  if (total) byId("training-progress").value = done / total;
  else byId("training-progress").removeAttribute("value");
}

const wasRefused = ({ result }) => Boolean(result?.reason?.startsWith("not installed"));

// The tone, title and text of a finished training.
function outcome(training) {
  const { state, result, error = "" } = training;
  const complaint = error && sentence(error.replace(/^roomctl: /, ""));
  const score = result?.accuracy == null ? "Too little was taught to check it."
    : `It is right on ${percent(result.accuracy)} of held-out frames.`;
  if (state === "done") return ["good", "The new model is running", score];
  if (state === "cancelled") return ["warn", "Training was cancelled", ""];
  if (wasRefused(training)) {
    return ["warn", "The model is poor, and was not installed",
      `${score} Teach the confused rooms again, or rename them into one.`];
  }
  return ["bad", "Training failed", complaint];
}

function drawResult(training) {
  const [tone, title, text] = outcome(training);
  byId("result").className = `notice ${tone}`;
  setText("result-title", title);
  showText("result-text", text);
  const checked = (training.result?.rooms ?? []).filter((room) => room.accuracy != null);
  setList("result-rooms", checked, ({ name, accuracy, confused_with: other }) => roomRow(name, name,
    element("span", "confusion", other != null && accuracy < 0.9 ? `taken for ${other}` : ""),
    element("span", "figure", `${percent(accuracy)} right`)));
}

export function drawTraining({ status, training = { state: "idle" } }) {
  const running = training.state === "running";
  const finished = !running && training.state !== "idle";
  if (running) drawProgress(training.progress);
  if (finished) drawResult(training);
  show("training", running);
  show("train-cancel", running);
  show("train", !running);
  show("result", finished);
  show("train-force", wasRefused(training));
  byId("train").disabled = !status || taughtRooms().length < 2;
}

const train = (force) => act("complaint", "train", { force });

byId("train").addEventListener("click", () => train(false));
byId("train-force").addEventListener("click", () => train(true));
byId("train-cancel").addEventListener("click", () => act("complaint", "train-cancel"));
