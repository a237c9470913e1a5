// Building the page. Text only ever goes in as text, so a room's name cannot become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export const button = (className, label, onclick) =>
  Object.assign(element("button", className, label), { type: "button", onclick });

export const image = (src, alt) => Object.assign(new Image(), { loading: "lazy", alt, src });

export function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value);
  return node;
}

// Leaves unchanged text alone, so that a screen reader does not repeat it.
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function show(id, visible) {
  byId(id).hidden = !visible;
}

export function showText(id, text, className = byId(id).className) {
  setText(id, text || "");
  show(id, text);
  byId(id).className = className;
}

// Makes `old` look like `fresh`, and keeps as many of its nodes as it can.
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.childNodes.length !== fresh.childNodes.length ||
      !old.style || old.src !== fresh.src) {
    old.replaceWith(fresh);
    return;
  }
  old.className = fresh.className;
  old.style.cssText = fresh.style.cssText;
  [...fresh.childNodes].forEach((child, index) => update(old.childNodes[index], child));
}

// An item keeps its element, and so the focus and the finger on it, while its key is in the list.
export function setList(id, items, draw, keyOf = (item, index) => index) {
  const list = byId(id);
  const fresh = new Map(items.map((item, index) => [`${keyOf(item, index)}`, draw(item)]));
  for (const old of [...list.children]) if (!fresh.has(old.dataset.key)) old.remove();
  const kept = new Map([...list.children].map((old) => [old.dataset.key, old]));
  [...fresh].forEach(([key, node], index) => {
    node.dataset.key = key;
    const [wanted, there] = [kept.get(key) ?? node, list.children[index] ?? null];
    if (wanted !== there) list.insertBefore(wanted, there);
    update(wanted, node);
  });
}

// The second tap of a double tap does nothing, whatever has come under the finger since the first.
const DOUBLE_TAP_MS = 500;
const FINGER_PIXELS = 24;
let lastTap = { timeStamp: -Infinity };
addEventListener("click", (tap) => {
  const isKeyPress = tap.detail === 0;
  if (isKeyPress || !tap.target.closest("button")) return;
  if (tap.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS &&
      Math.hypot(tap.x - lastTap.x, tap.y - lastTap.y) < FINGER_PIXELS) {
    tap.preventDefault();
    tap.stopPropagation();
  } else {
    lastTap = tap;
  }
}, { capture: true });
