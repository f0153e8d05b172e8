// Everything on the page is made here, from nodes and strings. No text is ever read as markup.

const FRAMES_PER_SECOND = 59.7275;

export const $ = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");

export function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const drawn = new Map();

/** Fills an element anew only if its data has changed, which keeps focus and selections. Says whether it did. */
export function fill(id, data, draw) {
  const key = JSON.stringify(data);
  if (drawn.get(id) === key) return false;
  drawn.set(id, key);
  $(id).replaceChildren(...draw(data));
  return true;
}

/** Shows the text, or hides the element if there is none. */
export function say(id, text) {
  if ($(id).textContent !== (text || "")) $(id).textContent = text || "";
  $(id).hidden = !text;
}

export function gameTime(frame) {
  const seconds = Math.floor(frame / FRAMES_PER_SECOND);
  const two = (number) => String(Math.floor(number) % 60).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

export async function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== "");
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`);
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail);
  return body;
}

let noticeTimer;

export function complain(problem) {
  if (problem instanceof TypeError) return; // fetch found no server, which the state's chip shows
  say("notice", problem.message ?? problem);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => say("notice", ""), 8000);
}

/** Runs one job at a time. Of the calls that come meanwhile, only the last is kept. */
export function latestOnly(job) {
  let next = null, running = null;
  async function work() {
    while (next) {
      const given = next;
      next = null;
      await job(...given).catch(complain);
    }
    running = null;
  }
  return (...given) => {
    next = given;
    return (running ??= work());
  };
}
