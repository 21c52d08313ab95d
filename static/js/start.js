// Imports every module, main.js last, once the first screen of code has been painted.
// Even fetching them any sooner delays that paint, by about a third of a second on a slow phone.
let pressed = null;

// A press that comes before the scripts is kept for them.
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
  const modules = [...document.querySelectorAll("link[rel=modulepreload]")].map(
    (link) => link.href,
  );
  try {
    for (const module of modules) if (!module.endsWith("/main.js")) await import(module);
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
