import { make } from "./dom.js";

// `content` is in Base64.
export function saveFile({ name, content }) {
  const bytes = Uint8Array.from(atob(content), (each) => each.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
