// Training: its buttons, its progress, its result, and the way back to the previous model.

import { roomRow } from "./colours.js";
import { byId, element, setList, setText, show, showText } from "./dom.js";
import { act, known } from "./store.js";
import { percent, quoted, sentence } from "./words.js";

const REMEDY = "Teach the confused rooms again, or merge them with Edit.";

function drawProgress({ stage = "Starting", done = 0, total = 0 } = {}) {
  setText("training-stage", stage);
  setText("training-count", total ? `${done} of ${total}` : "");
  if (total) byId("training-progress").value = done / total;
  else byId("training-progress").removeAttribute("value");
}

// The tone, title and text of a finished training. Only the daemon can say what is running.
function outcome({ state, result, error }, status) {
  if (state === "cancelled") return ["plain", "Training was cancelled", ""];
  if (state === "failed") return ["bad", "Training failed", sentence(error)];
  const score = result.accuracy === null ? "Too little was taught to check it."
    : `It is right on ${percent(result.accuracy)} of held-out frames.`;
  const fault = result.poor && `${sentence(result.poor)} ${REMEDY}`;
  if (state === "held") {
    return fault ? ["warn", "The model is poor, and was not installed", fault]
      : ["warn", "The model was not installed", error ? sentence(error) : score];
  }
  if (status.model !== result.model) return ["plain", "The model trained here is not running", ""];
  if (status.taught_changed) return ["plain", "The running model is out of date", ""];
  if (fault) return ["warn", "A poor model is running", fault];
  const missed = result.rooms.filter(({ accuracy }) => accuracy !== null && accuracy < 0.5);
  if (missed.length) {
    const names = missed.map(({ name }) => quoted(name)).join(", ");
    return ["warn", `The new model is running, but mostly misses ${names}`, `${score} ${REMEDY}`];
  }
  return ["good", "The new model is running", score];
}

function drawResult(training, status) {
  const [tone, title, text] = outcome(training, status);
  byId("result").className = `notice ${tone}`;
  setText("result-title", title);
  showText("result-text", text);
  const rooms = tone === "plain" ? [] : training.result?.rooms ?? [];
  setList("result-rooms", rooms.filter((room) => room.accuracy !== null),
    ({ name, accuracy, confused_with: other }) => roomRow(name, name,
      element("span", "figure", `${percent(accuracy)} right`),
      element("span", "quiet", other !== null && accuracy < 0.9 ? `Taken for ${other}` : "")));
  show("train-install", training.state === "held");
}

function advice(status, rooms) {
  if (rooms.length < 2) {
    return ["Name a room, press Teach and drive around it, looking every way. At each doorway, " +
      "name the next room and press Switch. Training needs two rooms or more.", "quiet"];
  }
  if (status && !status.model) return ["When every room is taught, press Train.", "quiet"];
  return [status?.taught_changed &&
    "The running model was not trained on what is taught now. Train again.", "notice warn"];
}

export function drawTraining({ state: { status, training }, taught }) {
  // A status from before the installation still names the old model.
  const running = training?.state === "running" || status?.received < training?.installed_at;
  const finished = status && !running && training.state !== "idle";
  if (running) drawProgress(training.progress);
  if (finished) drawResult(training, status);
  show("training", running);
  show("result", finished);
  const needsAdvice = !running && training?.state !== "held";
  showText("train-advice", ...needsAdvice ? advice(status, taught.rooms) : [""]);
  byId("train").disabled = running || !status || taught.rooms.length < 2;
  byId("train-cancel").disabled = !running;
  show("models", status?.previous_model);
  setText("model-note", status?.model ? `Running model ${status.model.slice(0, 8)}` : "No model");
}

for (const path of ["train", "train-cancel", "rollback"]) {
  byId(path).onclick = () => act("taught-complaint", path);
}
byId("train-install").onclick = () =>
  act("taught-complaint", "train-install", { model: known.state.training.result.model });
