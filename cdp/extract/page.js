// Reads a document out as HTML or text. The file is one expression.
(() => {
  /** Elements that show nothing that a reader wants. */
  const SILENT = new Set(["script", "style", "noscript", "template", "svg", "canvas", "iframe", "object"]);
  /** Attributes that Markdown, or finding the main content, has a use for. */
  const KEPT = ["class", "id", "role", "alt", "title", "colspan", "rowspan", "start", "lang"];

  /**
   * The children of a node as they are drawn, through shadow roots and slots.
   * @param {Element} element
   * @returns {Iterable<Node>}
   */
  function drawnChildren(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length > 0 ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  /** @param {string} text */
  function escape(text) {
    return text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
  }

  /** @param {Element} element */
  function attributesOf(element) {
    let written = "";
    for (const name of KEPT) {
      const value = element.getAttribute(name);
      if (value) written += ` ${name}="${escape(value)}"`;
    }
    if (element instanceof HTMLAnchorElement && element.href) written += ` href="${escape(element.href)}"`;
    if (element instanceof HTMLImageElement && !element.src.startsWith("data:")) written += ` src="${escape(element.src)}"`;
    return written;
  }

  /**
   * Writes what is visible of a node as HTML.
   * @param {Node} node
   * @param {string[]} parts
   */
  function writeVisible(node, parts) {
    if (node instanceof Text) parts.push(escape(node.data));
    if (!(node instanceof Element) || SILENT.has(node.localName)) return;
    if (!node.checkVisibility({ visibilityProperty: true }) && getComputedStyle(node).display !== "contents") return;
    parts.push(`<${node.localName}${attributesOf(node)}>`);
    if (node.localName === "br") return;
    for (const child of drawnChildren(node)) writeVisible(child, parts);
    parts.push(`</${node.localName}>`);
  }

  return {
    html() {
      const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
      return doctype + (document.documentElement?.outerHTML ?? "");
    },

    text() {
      return document.body?.innerText ?? document.documentElement?.textContent ?? "";
    },

    visibleHTML() {
      const parts = [`<title>${escape(document.title)}</title>`];
      const root = document.body ?? document.documentElement;
      if (root) writeVisible(root, parts);
      return parts.join("");
    },
  };
})();
