// Imports main.js after the first screen of code has been painted. Fetching the scripts any earlier
// delays that paint by about a third of a second on a slow phone.
let pressed = null;

// A button may be pressed before its script has loaded, so the press is saved and repeated later.
function hold(event) {
  const control = event.target.closest("button, a[data-jump]");
  if (!control) return;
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
