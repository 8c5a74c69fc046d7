// Prints pages as Markdown, each from a fresh context, all at once.
// Usage: TROUPE_TOKEN=... node render.mjs URL...
const base = process.env.TROUPE_URL ?? "http://127.0.0.1:7700";

/** @param {string} url */
async function markdownOf(url) {
  const response = await fetch(`${base}/api/v1/render`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.TROUPE_TOKEN}` },
    body: JSON.stringify({ url, output: "markdown" }),
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response.text();
}

for (const page of await Promise.all(process.argv.slice(2).map(markdownOf))) console.log(page);
