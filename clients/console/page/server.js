// Requests to roomctl console. Relative URLs carry the token, which is part of the page's path.

const PATIENCE_MS = 30000;

export const urlOf = (path, query) =>
  `api/${path}${query ? `?with=${encodeURIComponent(JSON.stringify(query))}` : ""}`;

export async function request(url, { patience = PATIENCE_MS, ...options } = {}) {
  const asked = Date.now();
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(patience) })
    .catch(() => null);
  // The timeout stands still while a phone sleeps, and an answer from before that is stale.
  if (!response || Date.now() - asked > patience) {
    throw new Error("The console cannot be reached. Check this device's network.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const get = async (path, query, patience) =>
  (await request(urlOf(path, query), { patience })).json();

export const post = async (path, body = {}) =>
  (await request(urlOf(path), { method: "POST", body: JSON.stringify(body) })).json();

// Runs `step` again and again, never two at once, and only while the page is in front.
export async function poll(step, interval) {
  for (;;) {
    const pause = new Promise((resolve) => setTimeout(resolve, interval));
    if (!document.hidden) await step();
    await pause;
  }
}
