// Uploads a bot's file as the body of a request.

const form = /** @type {HTMLFormElement | null} */ (document.getElementById("upload"));
const button = form?.querySelector("button");
const status = document.getElementById("upload-status");

/**
 * @param {FormData} fields
 * @param {number} limit
 */
async function upload(fields, limit) {
  const file = /** @type {File} */ (fields.get("file"));
  if (file.size > limit)
    throw new Error(`The file has ${file.size} bytes, and the server takes ${limit}.`);
  const name = encodeURIComponent(String(fields.get("name")).trim());
  const request = { method: "PUT", body: file, headers: { accept: "application/json" } };
  const response = await fetch(`/account/bots/${name}`, request);
  if (!response.ok) throw new Error((await response.json()).error);
}

if (form && button && status) {
  button.disabled = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    status.className = "hint";
    status.textContent = "Uploading, and trying the bot…";
    try {
      await upload(new FormData(form), Number(form.dataset.limit));
      // The page may be the answer to a form, which a plain reload would send again.
      history.replaceState(null, "", "/account");
      location.reload();
    } catch (error) {
      status.className = "alert";
      status.textContent = error instanceof Error ? error.message : String(error);
    }
    button.disabled = false;
  });
}
