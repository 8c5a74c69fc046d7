/**
 * Reads one of the front end's files, as base64, or null if there is none.
 * @param {string} url
 * @returns {Promise<string | null>}
 */
async (url) => {
  const response = await fetch(url).catch(() => null);
  if (!response?.ok) return null;
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([await response.arrayBuffer()]));
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return String(reader.result).split(",")[1] ?? "";
}
