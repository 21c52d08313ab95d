// Imports main.js after the first screen of code has been painted. Fetching the scripts any earlier
// delays that paint by about a third of a second on a slow phone.
let pressed = null;

const NEEDS_SCRIPT = "button, a[data-jump], .row, [data-block]";

// A button or line may be tapped before its script has loaded, so the tap is repeated later.
function hold(event) {
  const control = event.target.closest(`${NEEDS_SCRIPT}, a, summary, label, textarea`);
  if (!control?.matches(NEEDS_SCRIPT)) return;
  event.preventDefault();
  event.stopPropagation();
  pressed = control;
}

async function start() {
  document.documentElement.dataset.painted = "";
  document.head.append(document.getElementById("preloads").content);
  try {
    await import("./main.js");
  } catch (error) {
    const strip = document.getElementById("offline");
    strip.lastElementChild.textContent = "The page did not load fully. Reload it.";
    strip.hidden = false;
    throw error;
  }
  removeEventListener("click", hold, true);
  pressed?.click();
  document.documentElement.dataset.ready = "";
}

addEventListener("click", hold, true);
if (document.hidden) start();
else requestAnimationFrame(() => setTimeout(start));
