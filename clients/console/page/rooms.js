// The taught rooms, the dialog that edits one, and Undo.

import { barRow, tinted } from "./colours.js";
import { button, byId, element, setList, setText, show, showText } from "./dom.js";
import { act, known } from "./store.js";
import { drawStretches } from "./stretches.js";
import { counted, quoted } from "./words.js";

const editor = byId("editor");
let edited = null;

const framesOf = (name) => known.taught.rooms.find((room) => room.name === name)?.frames;

// A chip only fills in the name: a stray touch should not label frames.
const chip = ({ name }) =>
  tinted(button("name", name, () => (byId("teach-name").value = name)), name);

function openEditor(room) {
  edited = room;
  setText("editor-title", room);
  byId("editor-name").value = room;
  showText("editor-complaint", "");
  show("question", false);
  editor.showModal();
  drawStretches(room, known.taught);
}

const editButton = (room) =>
  Object.assign(button("link", "Edit", () => openEditor(room)), { ariaLabel: `Edit ${room}` });

export function drawRooms({ taught }) {
  const counts = taught.rooms.map((room) => room.frames);
  const [most, total] = [Math.max(...counts), counts.reduce((sum, count) => sum + count, 0)];
  const byName = (room) => room.name;
  setList("chips", taught.rooms, chip, byName);
  setList("room-names", taught.rooms, ({ name }) => element("option", "", name));
  setList("rooms", taught.rooms, ({ name, frames }) =>
    barRow(name, frames / most, `${frames}`, editButton(name)), byName);
  setText("taught-total", total ? counted(total, "frame") : "");
  if (editor.open && framesOf(edited) === undefined) editor.close();
  drawStretches(editor.open ? edited : null, taught);
}

// Nothing can be changed during a recording, so the dialog then offers to stop it.
export function drawUndo({ taught: { undo }, state: { status } }) {
  for (const id of ["undo", "editor-undo"]) {
    showText(id, undo && !status?.teaching && `Undo ${undo}`);
  }
  show("editor-recording", status?.teaching);
  byId("editor-fields").disabled = Boolean(status?.teaching);
}

const edit = (path, body) => act("editor-complaint", path, { room: edited, ...body });

function ask(question, answer, action) {
  setText("question-text", question);
  setText("question-yes", answer);
  byId("question-yes").onclick = () => {
    show("question", false);
    action();
  };
  show("question", true);
}

byId("editor-form").onsubmit = async (event) => {
  event.preventDefault();
  const to = byId("editor-name").value;
  const other = (await edit("rename-room", { to, merge: false }))?.would_merge;
  if (other) {
    ask(`There is already a room ${quoted(other)}. Make the two one room?`, "Merge",
      () => edit("rename-room", { to }));
  }
};
byId("editor-remove").onclick = () =>
  ask(`Remove all ${counted(framesOf(edited), "frame")} of ${quoted(edited)}?`, "Remove",
    () => edit("remove-room"));
byId("question-no").onclick = () => show("question", false);
byId("editor-close").onclick = () => editor.close();
byId("editor-stop").onclick = () => act("editor-complaint", "teach-stop");
byId("editor-undo").onclick = () => act("editor-complaint", "undo");
byId("undo").onclick = () => act("taught-complaint", "undo");
