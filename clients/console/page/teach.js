// The Teach panel: starting, switching and stopping a recording, and how the last one ended.

import { byId, setText, show, showText } from "./dom.js";
import { act, known } from "./store.js";
import { counted, quoted, sentence, stopwatch } from "./words.js";

const RECORDING_SECONDS = 120;

const field = byId("teach-name");
let recording = null; // as last heard of, with the time in ms at which it `ends`
let interrupted = null; // the recording that was under way when the daemon went
let pending = "";

const nameOf = ({ room }) => (room === null ? "an unnamed drive" : quoted(room));

// A phone that locks itself would hide the Stop button. The browser may decline, and lets go of the
// lock whenever the page is hidden.
let wakeLock = null;
function stayAwake() {
  const wanted = recording && !document.hidden;
  if (wanted) wakeLock ??= navigator.wakeLock?.request("screen").catch(() => null);
  if (wanted || !wakeLock) return;
  wakeLock.then((lock) => lock?.release());
  wakeLock = null;
}

function follow({ status, absence, now, learnt }) {
  if (absence && recording) [interrupted, recording] = [recording, null];
  if (!status) return;
  if (recording && recording.run !== status.run) interrupted = recording;
  if (status.teaching || status.last_recording) interrupted = null;
  recording = status.teaching && { ...status.teaching, run: status.run,
    ends: learnt + 1000 * (status.teaching.seconds_left - (now - status.received)) };
}

function ending(last) {
  const kept = `${counted(last.frames, "frame")} of ${nameOf(last)}`;
  if (last.error) return [sentence(last.error), "notice bad"];
  if (last.ended === "time") {
    return [`Time ran out, and nothing is being recorded. Kept ${kept}.`, "notice warn"];
  }
  return [`Stopped. Kept ${kept}.`, "quiet"];
}

// The text and class of the line under the buttons.
function note({ status }, secondsLeft) {
  if (pending) return [pending, "quiet"];
  if (recording && !status) {
    return [secondsLeft > 0
      ? `Out of touch. The robot is still recording ${nameOf(recording)}: keep it in that room.`
      : `Out of touch. The time for recording ${nameOf(recording)} has run out.`, "notice warn"];
  }
  if (recording) return ["At a doorway, name the next room and press Switch.", "quiet"];
  if (interrupted) {
    return [`Recording ${nameOf(interrupted)} broke off, because roomd stopped.`, "notice bad"];
  }
  return status?.last_recording ? ending(status.last_recording) : [""];
}

export function drawTeaching({ state }) {
  follow(state);
  stayAwake();
  const secondsLeft = (recording?.ends - Date.now()) / 1000;
  if (recording) {
    setText("recording-room", recording.room ?? "Unnamed drive");
    setText("recording-frames",
      counted(recording.frames, "frame") + (recording.blind ? `, ${recording.blind} blind` : ""));
    setText("recording-left", `${stopwatch(secondsLeft)} left`);
    byId("recording-time").value = secondsLeft / RECORDING_SECONDS;
  }
  for (const id of ["recording", "recording-badge"]) show(id, recording);
  showText("teach-note", ...note(state, secondsLeft));
  field.placeholder = recording ? "Next room" : "Room name";
  setText("teach-start", recording ? "Switch" : "Teach");
  byId("teach-stop").disabled = !recording;
}

async function send(doing, path, body) {
  pending = doing;
  drawTeaching(known);
  const reply = await act("teach-complaint", path, body);
  if (pending === doing) pending = "";
  drawTeaching(known);
  return reply;
}

// The field is emptied at once, so that it is free for the next name however slow the answer.
byId("teach").onsubmit = async (event) => {
  event.preventDefault();
  const room = field.value;
  field.value = "";
  field.blur();
  const doing = `${recording ? "Switching to" : "Starting to record"} ${quoted(room)}…`;
  if (!await send(doing, "teach", { room, seconds: RECORDING_SECONDS })) field.value ||= room;
};
field.oninput = () => showText("teach-complaint", "");
byId("teach-stop").onclick = () => send("Stopping…", "teach-stop");

// A docked panel covers the end of the page by as much as it is high.
new ResizeObserver(() => document.documentElement.style.setProperty("--dock",
  `${byId("teach").offsetHeight}px`)).observe(byId("teach"));
