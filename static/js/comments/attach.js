// Uploads a pasted or chosen picture, and adds the Markdown for it to the comment's text box.
import { make } from "../core/dom.js";
import { keepPlace } from "../core/place.js";
import { postForm, url } from "../core/server.js";

// The largest picture that fits the server's 1 MB field limit once it is base64-encoded.
const MOST_BYTES = 750_000;
const LONGEST_SIDE = 2400;

// Returns the picture within the upload size limit. Anything but a small PNG is re-encoded as a
// JPEG, which also removes a photo's GPS data.
async function fitted(file) {
  const image = await createImageBitmap(file).catch(() => {
    throw new Error("That is not a picture that this browser can read.");
  });
  if (file.type === "image/png" && file.size <= MOST_BYTES) return file;
  for (let side = LONGEST_SIDE; ; side *= 0.8) {
    const scale = Math.min(1, side / Math.max(image.width, image.height));
    const [width, height] = [image.width, image.height].map((each) => Math.ceil(each * scale));
    const canvas = make("canvas", { width, height });
    const pen = canvas.getContext("2d");
    pen.fillStyle = "white";
    pen.fillRect(0, 0, width, height);
    pen.drawImage(image, 0, 0, width, height);
    const smaller = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
    if (smaller.size <= MOST_BYTES) return smaller;
  }
}

async function upload(picture) {
  const bytes = new Uint8Array(await picture.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const data = base64.replaceAll("+", "-").replaceAll("/", "_");
  const signal = AbortSignal.timeout(120_000);
  return (await postForm(url("attach"), { data }, { signal })).markdown;
}

// Uploads `files` and embeds them in the form's text. The form cannot be sent until that is done.
export async function attach(form, files) {
  const { body } = form.elements;
  const status = form.querySelector("[data-problem]");
  body.setCustomValidity("Wait for the picture.");
  try {
    for (const file of files) {
      keepPlace(() => status.replaceChildren("Sending the picture…"));
      const markdown = await upload(await fitted(file));
      body.value += `${body.value ? "\n" : ""}${markdown}\n`;
      body.dispatchEvent(new Event("input", { bubbles: true }));
    }
  } catch (error) {
    status.textContent = `The picture was not sent. ${error.message}`;
  } finally {
    body.setCustomValidity("");
  }
}
