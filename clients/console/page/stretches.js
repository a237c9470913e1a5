// The stretches of the room that is being edited. Two sliders select a part of the open one.

import { button, byId, element, image, setList, setText, show, showText } from "./dom.js";
import { get, urlOf } from "./server.js";
import { act } from "./store.js";
import { counted, duration, sentence } from "./words.js";

const THUMBNAILS = 4;

const panel = byId("stretch");
const sliders = { first: byId("stretch-first"), last: byId("stretch-last") };
let listed = "";
let open = null;

const pictureAt = ({ tour }, frame) => urlOf("picture", { tour, frame });

function selection() {
  const [first, last] = Object.values(sliders).map((slider) => slider.valueAsNumber);
  return { first: Math.min(first, last), last: Math.max(first, last) };
}

// A slider moves faster than pictures come, so only the latest is asked for when one has come.
function drawSelection() {
  if (!open) return;
  for (const [end, slider] of Object.entries(sliders)) {
    const [picture, url] = [byId(`stretch-${end}-view`), pictureAt(open, slider.valueAsNumber)];
    if (picture.complete && picture.getAttribute("src") !== url) picture.src = url;
  }
  const { first, last } = selection();
  setText("stretch-count", `${last - first + 1} of ${counted(open.frames, "frame")} selected`);
  byId("stretch-trim").disabled = last - first + 1 === open.frames;
}

function openStretch(stretch, row) {
  open = stretch;
  for (const [end, slider] of Object.entries(sliders)) {
    Object.assign(slider, { min: stretch.first, max: stretch.last, value: stretch[end] });
    byId(`stretch-${end}-view`).removeAttribute("src");
  }
  byId("stretch-name").value = "";
  showText("stretch-complaint", "");
  row.append(panel);
  show("stretch", true);
  drawSelection();
  panel.scrollIntoView({ block: "nearest" });
}

function row(stretch) {
  const { tour, first, last, frames, seconds } = stretch;
  const thumbnails = Array.from({ length: THUMBNAILS }, (_, index) =>
    image(pictureAt(stretch, first + Math.round((index * (last - first)) / (THUMBNAILS - 1))), ""));
  const opener = button("strip", element("span", "quiet",
    `Tour ${tour}: ${counted(frames, "frame")}, ${duration(seconds)}`),
  () => openStretch(stretch, opener.parentNode));
  opener.append(...thumbnails);
  return element("li", "", opener);
}

async function stretchesIn(tour, room) {
  const { stretches, revision } = await get("stretches", { tour });
  return stretches.map((stretch, index) => ({ ...stretch, tour, revision, stretch: index + 1 }))
    .filter((stretch) => stretch.room === room);
}

// `room` is null when the dialog is closed.
export async function drawStretches(room, taught) {
  const tours = taught.tours.filter((tour) =>
    room && tour.rooms?.some(({ name }) => name === room));
  const key = JSON.stringify([room, tours.map(({ name, revision }) => [name, revision])]);
  if (key === listed) return;
  listed = key;
  open = null;
  show("stretch", false);
  byId("stretches").after(panel);
  setList("stretches", [], row);
  try {
    const stretches = await Promise.all(tours.map(({ name }) => stretchesIn(name, room)));
    if (key === listed) setList("stretches", stretches.flat(), row);
  } catch (error) {
    listed = "";
    showText("editor-complaint", sentence(error.message));
  }
}

// The daemon refuses the change if the tour is no longer at the revision that is on show.
function change(path, body) {
  const { tour, stretch, revision } = open;
  act("stretch-complaint", path, { tour, stretch, revision, ...body });
}

for (const [end, slider] of Object.entries(sliders)) {
  slider.oninput = byId(`stretch-${end}-view`).onload = drawSelection;
}
panel.onsubmit = (event) => {
  event.preventDefault();
  change("rename-stretch", { to: byId("stretch-name").value, ...selection() });
};
byId("stretch-trim").onclick = () => change("trim-stretch", selection());
byId("stretch-drop").onclick = () => change("drop-stretch");
