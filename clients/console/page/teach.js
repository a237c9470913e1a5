// Teaching, and the list of taught rooms with its rename and remove.

import {
  barRow, byId, counted, element, sentence, setList, setText, show, showText, tinted,
} from "./dom.js";
import { get, poll, post } from "./server.js";

const LESSON_SECONDS = 120;
const TAUGHT_INTERVAL_MS = 5000;

let rooms = [];
let lesson = null;
let edited = null;

export const taughtRooms = () => rooms;

// Posts an action. Shows a refusal in the element `complaint`, and says whether it went through.
export async function act(complaint, path, body) {
  showText(complaint, "");
  try {
    await post(path, body);
  } catch (error) {
    showText(complaint, sentence(error.message));
    return false;
  }
  await refreshTaught();
  return true;
}

function button(className, label, onClick) {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

// A chip only fills in the name: a stray touch should not label frames.
const chip = (name) => tinted(button("name", name, () => (byId("teach-name").value = name)), name);

function editButton(room) {
  const made = button("", "Edit", () => openEditor(room));
  made.setAttribute("aria-label", `Edit ${room}`);
  return made;
}

async function refreshTaught() {
  const taught = await get("taught").catch(() => null);
  if (!taught) return;
  rooms = taught.rooms;
  const counts = rooms.map((room) => room.frames);
  const total = counts.reduce((sum, count) => sum + count, 0);
  setList("chips", rooms.map((room) => room.name), chip);
  setList("rooms", rooms, ({ name, frames }) =>
    barRow(name, frames / Math.max(...counts), `${frames}`, editButton(name)));
  setText("taught-total", total ? counted(total, "frame") : "");
  showText("rooms-advice", rooms.length >= 2 ? ""
    : "Name a room and drive around it, looking every way. Training needs two rooms or more.");
}

export const followTaught = () => poll(refreshTaught, TAUGHT_INTERVAL_MS);

function drawLesson(secondsLeft) {
  const whole = Math.max(0, Math.ceil(secondsLeft));
  const skipped = lesson.blind ? `, ${lesson.blind} blind` : "";
  setText("lesson-room", lesson.room);
  setText("lesson-frames", counted(lesson.frames, "frame") + skipped);
  setText("lesson-left", `${Math.floor(whole / 60)}:${`${whole % 60}`.padStart(2, "0")} left`);
  byId("lesson-time").value = secondsLeft / LESSON_SECONDS;
}

// A phone that locks itself would hide the Stop button. The browser may decline.
let wakeLock;
function stayAwake(wanted) {
  wakeLock?.then((lock) => lock?.release());
  wakeLock = wanted ? navigator.wakeLock?.request("screen").catch(() => null) : null;
}

export function drawTeaching({ status, now }) {
  const before = lesson;
  lesson = status?.teaching ?? null;
  if (lesson?.frames !== before?.frames) refreshTaught();
  if (lesson?.room !== before?.room) stayAwake(lesson);
  if (lesson) drawLesson(lesson.seconds_left - (now - status.received));
  for (const id of ["lesson", "recording", "teach-stop"]) show(id, lesson);
  byId("teach-name").placeholder = lesson ? "Next room" : "Name this room";
  setText("teach-start", lesson ? "Switch" : "Teach");
  byId("teach-start").disabled = !status;
}

byId("teach").addEventListener("submit", async (event) => {
  event.preventDefault();
  const field = byId("teach-name");
  if (await act("complaint", "teach", { room: field.value, seconds: LESSON_SECONDS })) {
    field.value = "";
    field.blur();
  }
});
byId("teach-name").addEventListener("input", () => showText("complaint", ""));
byId("teach-stop").addEventListener("click", () => act("complaint", "teach-stop"));

function openEditor(room) {
  edited = room;
  setText("editor-title", room);
  byId("editor-name").value = room;
  setText("editor-remove", "Remove");
  byId("editor-remove").className = "";
  showText("editor-complaint", "");
  byId("editor").showModal();
}

async function edit(path, body) {
  if (await act("editor-complaint", path, { room: edited, ...body })) byId("editor").close();
}

byId("editor-form").addEventListener("submit", (event) => {
  event.preventDefault();
  edit("rename-room", { to: byId("editor-name").value });
});
byId("editor-close").addEventListener("click", () => byId("editor").close());

// Removing cannot be undone, so the first press only asks, and a double click counts as one.
byId("editor-remove").addEventListener("click", ({ target, detail: clicks }) => {
  const frames = rooms.find((room) => room.name === edited)?.frames ?? 0;
  if (target.className === "danger" && clicks < 2) edit("remove-room");
  target.className = "danger";
  target.textContent = `Delete ${counted(frames, "frame")}?`;
});
