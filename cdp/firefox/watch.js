/**
 * Reports what the protocol has no event for: the title, steps through history
 * within a document, and the end of a load that was cut short.
 * @param {(news: string) => void} report
 */
// oxlint-disable-next-line no-unused-vars -- the file is sent as a function
function watch(report) {
  if (window.top !== window || Reflect.get(globalThis, "watched") === document) return;
  Reflect.set(globalThis, "watched", document);
  /** @param {{title?: string, url?: string, loaded?: boolean}} news */
  const tell = (news) => report(JSON.stringify(news));

  let title = "";
  const observer = new MutationObserver(() => look());
  const look = () => {
    if (document.title !== title) tell({ title: (title = document.title) });
    // Watching the whole tree would slow every page down.
    if (document.head) observer.observe(document.head, { childList: true, subtree: true, characterData: true });
    else observer.observe(document.documentElement ?? document, { childList: true });
  };
  look();
  document.addEventListener("readystatechange", () => {
    look();
    if (document.readyState === "complete") window.setTimeout(() => tell({ loaded: true }));
  });
  window.addEventListener("popstate", () => tell({ url: location.href }), { capture: true });
}
