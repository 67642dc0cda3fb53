// Each key presses the element that names it in `data-key`.

const ROW_STEPS = { j: 1, k: -1 };
const TYPED_INTO = "input:not([type=checkbox]), textarea, select";

function moveAmongRows(step) {
  const rows = [...document.querySelectorAll("[data-row]")];
  rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
}

// A Latin layout goes by the letter. Any other goes by where the key lies.
function keyOf(event) {
  if (/^[a-z0-9/]$/i.test(event.key)) return event.key.toLowerCase();
  const isOtherScript = !/^[ -~]$/.test(event.key);
  if (event.code === "Slash" && event.key === ".") return "/";
  return isOtherScript ? event.code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase() : undefined;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches(TYPED_INTO)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  // A browser would press the form's first button, which is a verdict.
  if (event.key === "Enter" && event.target.matches("[type=checkbox]")) return event.preventDefault();
  const key = keyOf(event);
  // A key that is held down must not judge posts that nobody has read.
  if (Object.hasOwn(ROW_STEPS, key)) moveAmongRows(ROW_STEPS[key]);
  else if (key && !event.repeat) {
    const target = document.querySelector(`[data-key="${key}"]`);
    if (!target) return;
    event.preventDefault();
    if (target.matches(TYPED_INTO)) target.focus();
    else target.click();
  }
});
