// Sends the reply as a first post and as an answer, and shows the two decisions side by side.

import { OF_A_POST, OF_A_REPLY, ROUTES } from "./words.js";

const form = document.querySelector("form");
const part = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
let asking = new AbortController();

async function check(signal) {
  const { parent, reply, key } = Object.fromEntries(new FormData(form));
  const post = { thread_id: "page", text: reply };
  const events = [{ ...post, id: "alone" }];
  if (parent.trim()) events.push({ ...post, id: "reply", parent_id: "parent", parent_text: parent });

  const response = await fetch("v1/check?explain=true&native=true", {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Goog-Api-Key": key },
    body: JSON.stringify(events),
    signal,
  });
  if (response.status === 403) part("key").hidden = false;
  const results = [await response.json()].flat();
  const failed = results.find((result) => result.error);
  if (failed) throw new Error(response.status === 403 ? "Enter an API key." : failed.error.message);
  return results;
}

// The spans count code points, where a string's own indices count UTF-16 units.
function marked({ text, spans }) {
  const letters = [...text];
  const ends = [0, ...spans.flat(), letters.length];
  return ends.slice(1).map((end, at) => {
    const piece = letters.slice(ends[at], end).join("");
    return at % 2 ? element("mark", { textContent: piece }) : piece;
  });
}

function score(value, [label, meaning]) {
  const figure = element("dd", { textContent: value.toFixed(2) });
  figure.prepend(element("meter", { value, ariaLabel: label }));
  const explanation = element("dd", { textContent: `The chance that ${meaning}`, className: "meaning" });
  return [element("dt", { textContent: label }), figure, explanation];
}

function show(section, decision, wanted) {
  const reading = part("reading").content.cloneNode(true);
  const slot = (selector) => reading.querySelector(selector);
  [slot(".route").textContent, slot(".route-meaning").textContent] = ROUTES[decision.route];
  slot(".why").textContent = decision.why;
  if (decision.spans.length) slot("blockquote").append(...marked(decision));
  else slot("figure").remove();
  const scores = { ...decision.scores, ...decision.scores.attributes };
  for (const [name, words] of Object.entries(wanted)) {
    if (typeof scores[name] === "number") slot("dl").append(...score(scores[name], words));
  }
  section.querySelector(".reading").replaceChildren(reading);
  section.dataset.route = decision.route;
  section.hidden = false;
}

// An answer that is still on its way is about the old text too.
function clear() {
  asking.abort();
  asking = new AbortController();
  part("alone").hidden = part("thread").hidden = true;
  part("problem").textContent = part("model").textContent = "";
}

for (const box of form.querySelectorAll("textarea")) box.addEventListener("input", clear);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  clear();
  const { signal } = asking;
  try {
    const [alone, reply] = await check(signal);
    show(part("alone"), alone, OF_A_POST);
    if (reply) show(part("thread"), reply, OF_A_REPLY);
    part("model").textContent = `Read by ${alone.model}.`;
  } catch (error) {
    if (!signal.aborted) part("problem").textContent = error.message;
  }
});
