/**
 * Reports what the protocol has no event for: the title, steps through history
 * within a document, the end of a load that was cut short, and a navigation that
 * is about to ask for leave.
 * @param {(news: string) => void} report
 */
// oxlint-disable-next-line no-unused-vars -- the file is sent as a function
function watch(report) {
  if (window.top !== window || Reflect.get(globalThis, "watched") === document) return;
  Reflect.set(globalThis, "watched", document);
  /** @param {{title?: string, url?: string, loaded?: boolean, leaving?: boolean}} news */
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
  /** @param {BeforeUnloadEvent} event */
  const asked = (event) => (event.defaultPrevented || event.returnValue) && tell({ leaving: true });
  // Added this late, the listener follows the page's own, and costs other navigations nothing.
  window.navigation?.addEventListener("navigate", () => window.addEventListener("beforeunload", asked, { once: true }));
  window.addEventListener("popstate", () => tell({ url: location.href }), { capture: true });
}
