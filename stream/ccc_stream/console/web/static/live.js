// Keeps the regions that are marked `data-live` up to date, and leaves their elements in place.

import { pause } from "./once.js";

const PAUSE_MS = 1000 * document.body.dataset.refreshSeconds;
const regions = [...document.querySelectorAll("[data-live]")];

// Unlike replacing the nodes, this keeps the focus, a selection, and what was opened, ticked or typed.
function morph(node, fresh) {
  if (node.nodeName !== fresh.nodeName) return node.replaceWith(fresh);
  if (node.nodeName === "TEXTAREA") return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || name === "checked" || node.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) node.setAttribute(name, fresh.getAttribute(name));
    else node.removeAttribute(name);
  }
  const [old, children] = [[...node.childNodes], [...fresh.childNodes]];
  children.forEach((child, at) => (old[at] ? morph(old[at], child) : node.append(child)));
  old.slice(children.length).forEach((child) => child.remove());
}

function subject(page) {
  return [...page.querySelectorAll("[name=seen]:not(button), [name=replaces]")].map((each) => each.value).join();
}

// Returns what went wrong, if anything.
async function refresh() {
  const url = new URL(location.href);
  for (const row of document.querySelectorAll("[data-row]")) url.searchParams.append("row", row.dataset.row);
  for (const field of document.querySelectorAll("[data-shown]")) url.searchParams.set(field.name, field.value);
  const response = await fetch(url);
  if (response.status === 401) return "You are signed out. Reload the page to sign in.";
  const source = await response.text();
  const page = new DOMParser().parseFromString(source, "text/html");
  if (response.status === 403 || response.status === 429) return page.getElementById("problem")?.textContent ?? source;
  const [before, now] = [document, page].map(subject);
  // The buttons are about to mean something else, as when the same person moves on in another window.
  if (now && now !== before) pause("answer");
  const [lock, freshLock] = [document, page].map((each) => each.querySelector("[name=lock]"));
  if (lock && lock.dataset.post !== freshLock?.dataset.post) lock.checked = false;
  for (const region of regions) morph(region, page.getElementById(region.id));
  return "";
}

async function keepFresh() {
  if (!document.hidden) {
    const banner = document.getElementById("offline");
    const problem = await refresh().catch(() => "The console does not answer, so this page may be out of date.");
    if (banner.textContent !== problem) banner.textContent = problem;
    banner.hidden = !problem;
  }
  setTimeout(keepFresh, PAUSE_MS);
}

if (regions.length) setTimeout(keepFresh, PAUSE_MS);
