// Sends the reply as a first post and as an answer, and shows the two decisions side by side.

const ROUTES = { allow: "Allowed", review_post: "Post review", review_thread: "Thread review" };
const SCORES = {
  abuse: "Abuse",
  toxicity: "Toxicity",
  sensitivity: "Context sensitivity",
  in_context: "Abuse in context",
  insult: "Insult",
  threat: "Threat",
  identity_attack: "Identity attack",
  profanity: "Profanity",
  sexual: "Sexual",
  self_harm: "Self-harm",
  spam: "Spam",
};
const OF_A_REPLY = ["in_context", "sensitivity"];
const OF_A_POST = Object.keys(SCORES).filter((name) => !OF_A_REPLY.includes(name));

const form = document.querySelector("form");
const part = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

async function check() {
  const { parent, reply, key } = Object.fromEntries(new FormData(form));
  const post = { thread_id: "page", text: reply };
  const events = [{ ...post, id: "alone" }];
  if (parent.trim()) events.push({ ...post, id: "reply", parent_id: "parent", parent_text: parent });

  const response = await fetch("v1/check?explain=true&native=true", {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Goog-Api-Key": key },
    body: JSON.stringify(events),
  });
  if (response.status === 403) part("key").hidden = false;
  const results = [await response.json()].flat();
  const failed = results.find((result) => result.error);
  if (failed) throw new Error(response.status === 403 ? "Enter an API key." : failed.error.message);
  return results;
}

function show(section, decision, names) {
  section.hidden = !decision;
  if (!decision) return;
  section.dataset.route = decision.route;
  section.querySelector(".route").textContent = ROUTES[decision.route];
  section.querySelector(".why").textContent = decision.why;
  const scores = { ...decision.scores, ...decision.scores.attributes };
  const rows = names
    .filter((name) => typeof scores[name] === "number")
    .flatMap((name) => {
      const value = element("dd", { textContent: scores[name].toFixed(2) });
      value.prepend(element("meter", { value: scores[name], ariaLabel: SCORES[name] }));
      return [element("dt", { textContent: SCORES[name] }), value];
    });
  section.querySelector("dl").replaceChildren(...rows);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  part("readings").hidden = true;
  part("problem").textContent = "";
  try {
    const [alone, reply] = await check();
    show(part("alone"), alone, OF_A_POST);
    show(part("thread"), reply, OF_A_REPLY);
    part("model").textContent = `Read by ${alone.model}.`;
    part("readings").hidden = false;
  } catch (error) {
    part("problem").textContent = error.message;
  }
});
