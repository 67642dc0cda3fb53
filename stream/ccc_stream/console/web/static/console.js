// Keys and live updates. Every page works without them.

const REFRESH_MS = 2000;
const ROW_STEPS = { j: 1, k: -1 };

function moveAmongRows(step) {
  const rows = [...document.querySelectorAll("[data-row]")];
  rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (Object.hasOwn(ROW_STEPS, key)) moveAmongRows(ROW_STEPS[key]);
  // A key that is held down must not judge posts that nobody has read.
  else if (!event.repeat) document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.click();
});

// Compared as the server sent them, so that an opened <details> is no change.
const regions = [...document.querySelectorAll("[data-live]")];
const served = new Map(regions.map((region) => [region, region.innerHTML]));

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = document.activeElement.id;
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (fresh.innerHTML === served.get(region)) continue;
    served.set(region, fresh.innerHTML);
    region.replaceChildren(...fresh.childNodes);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function keepFresh() {
  if (!document.hidden) {
    const answered = await refresh().then(() => true, () => false);
    document.getElementById("offline").hidden = answered;
  }
  setTimeout(keepFresh, REFRESH_MS);
}

document.getElementById("post")?.scrollIntoView({ block: "nearest" });
setTimeout(keepFresh, REFRESH_MS);
