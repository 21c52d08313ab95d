// What a rendered document needs that rows do not: images, Source, and the columns of a selection.
import { all, on, topOf } from "./dom.js";
import { goBackTo } from "./links.js";
import { keepPlace, notePlace, stuckTop } from "./place.js";
import { prefer } from "./preferences.js";
import { afterSwap } from "./swap.js";
import { toast } from "./toast.js";

const IMAGE = "[data-block] :not(.diagram) > img";

function showImage(image) {
  const isLoaded = image.complete && image.naturalWidth > 0;
  if (isLoaded !== "uiLoaded" in image.dataset)
    keepPlace(() => image.toggleAttribute("data-ui-loaded", isLoaded));
}

for (const type of ["load", "error"]) {
  document.addEventListener(
    type,
    ({ target }) => target.matches?.(IMAGE) && showImage(target),
    true,
  );
}
afterSwap((element) => all(IMAGE, element).forEach(showImage));

// The two views are cut into other parts, so the place may have to be loaded again.
on("click", "[data-switch-to]", async (button) => {
  const file = button.closest(".file");
  const isInside = topOf(file) < stuckTop();
  const places = isInside ? notePlace() : [{ id: file.id, file: file.id, top: topOf(file) }];
  await prefer(button.dataset.switchTo, ["source"]);
  await goBackTo(places).catch((error) => toast(error.message));
});

function charactersBefore(span, node, offset) {
  const before = new Range();
  before.selectNodeContents(span);
  const where = before.comparePoint(node, offset);
  if (where < 0) return 0;
  if (where === 0) before.setEnd(node, offset);
  return [...before.toString()].length;
}

// The lines and columns of the source that the selected words came from, or null if none did.
export function sourceOf(range, blocks) {
  const stretches = blocks
    .flatMap((block) => all("[data-at]", block))
    .filter((span) => range.intersectsNode(span) && span.textContent.trim())
    .map((span) => {
      const [line, column] = span.dataset.at.split(":").map(Number);
      const from = column + charactersBefore(span, range.startContainer, range.startOffset);
      const to = column + charactersBefore(span, range.endContainer, range.endOffset);
      return { line, from, to };
    })
    .filter(({ from, to }) => from < to);
  if (!stretches.length) return null;
  const [first, last] = [stretches[0], stretches.at(-1)];
  return { from_line: first.line, from_col: first.from, to_line: last.line, to_col: last.to };
}
