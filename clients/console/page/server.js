// Requests to roomctl console. Relative URLs carry the token, which is part of the page's path.

const PATIENCE_MS = 4000;
const ACTION_PATIENCE_MS = 60000;

async function request(path, patience, options) {
  const response = await fetch(`api/${path}`, {
    ...options,
    signal: AbortSignal.timeout(patience),
  }).catch(() => {
    throw new Error("The console cannot be reached. Check the network and roomctl console.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const get = async (path) => (await request(path, PATIENCE_MS)).json();

export const getPicture = async (path) =>
  createImageBitmap(await (await request(path, PATIENCE_MS)).blob());

export const post = (path, body = {}) =>
  request(path, ACTION_PATIENCE_MS, { method: "POST", body: JSON.stringify(body) });

// Runs `step` again and again, never two at once, and only while the page is in front.
export async function poll(step, interval) {
  for (;;) {
    const pause = new Promise((resolve) => setTimeout(resolve, interval));
    if (!document.hidden) await step();
    await pause;
  }
}
