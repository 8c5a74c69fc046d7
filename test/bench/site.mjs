// The pages that every contender works on.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";

const head = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">`;

const form = `${head}<title>Sign in</title><nav><a href="/a">Home</a> <a href="/b">Help</a></nav><main><h1>Sign in</h1>
<form><p><label>Email <input id="email"></label><p><label>Password <input id="password" type="password"></label>
<p><button id="submit">Sign in</button></form><p id="status" role="status"></p></main>
<script>
let count = 0;
document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  if (location.search === "?remote") await fetch("/session", { method: "POST" });
  document.getElementById("status").textContent = "Signed in " + email.value + " " + password.value.length + " #" + ++count;
};
</script>`;

/** A table of about so many elements, ten to a row. */
function table(elements) {
  const row = (n) => `<tr><td><input type="checkbox" aria-label="Pick ${n}"></td><td><a href="/item/${n}">Item ${n}</a></td>
<td>Costs <b>${(n * 37) % 1000}</b> in stock</td><td><button>Edit ${n}</button></td><td>Note ${n}</td></tr>`;
  return `${head}<title>Table</title><h1>Stock</h1><table>${Array.from({ length: elements / 10 }, (_, n) => row(n + 1)).join("")}</table>`;
}

async function page(path) {
  const [, kind, argument] = path.match(/^\/(\w*)\/?(.*)/);
  if (kind === "form") return form;
  if (kind === "table") return table(Number(argument));
  if (kind === "docs") return readFile(`/usr/share/doc/python3/html/${argument}`).catch(() => "");
  return `${head}<title>Page ${argument}</title><p>Page ${argument}</p>`;
}

export async function serveSite(scope) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://site");
    const type = { css: "text/css", js: "text/javascript", svg: "image/svg+xml" }[pathname.split(".").at(-1)];
    response.setHeader("Content-Type", type ?? "text/html; charset=utf-8");
    response.end(await page(pathname));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  scope.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
