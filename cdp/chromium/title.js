/**
 * Resolves with the document's title once it differs from the known one.
 * @param {string} known
 * @returns {Promise<string>}
 */
// oxlint-disable-next-line no-unused-vars -- the file is sent as a function
function nextTitle(known) {
  return new Promise((resolve) => {
    const look = () => {
      observer.disconnect();
      // The browser keeps no more of a title than this.
      const title = document.title.slice(0, 4096).toWellFormed();
      if (title !== known) {
        resolve(title);
        return;
      }
      // Watching the whole document would slow the page.
      for (const parent of [document, document.documentElement, document.head]) {
        if (parent) observer.observe(parent, { childList: true });
      }
      const element = document.querySelector("title");
      if (element) observer.observe(element, { childList: true, characterData: true, subtree: true });
    };
    const observer = new MutationObserver(look);
    look();
  });
}
