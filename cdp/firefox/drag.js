// oxlint-disable-next-line no-unused-expressions -- the file is sent as an expression
(() => {
  /** @type {{source: Element, data: DataTransfer, over: Element | null, welcome: boolean} | null} */
  let drag = null;

  /** @typedef {{x: number, y: number}} Point */

  /** @param {Point} point */
  const elementAt = ({ x, y }) => {
    let hit = document.elementFromPoint(x, y);
    for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
    return hit;
  };

  /** Reports whether the page let the event take its course. @type {(target: Element | null, type: string, at: Point) => boolean} */
  const fire = (target, type, { x, y }) =>
    target?.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, dataTransfer: drag?.data })) ?? true;

  return {
    /** Reports whether something draggable was pressed, and lets itself be dragged. @param {Point} pressed */
    start(pressed) {
      const source = elementAt(pressed)?.closest("[draggable=true], :is(a[href], img):not([draggable=false])");
      if (!source) return false;
      drag = { source, data: new DataTransfer(), over: null, welcome: false };
      return fire(source, "dragstart", pressed);
    },

    /** @param {Point} point */
    move(point) {
      if (!drag) return;
      fire(drag.source, "drag", point);
      const over = elementAt(point);
      if (over !== drag.over) {
        fire(over, "dragenter", point);
        fire(drag.over, "dragleave", point);
      }
      drag.over = over;
      drag.welcome = !fire(over, "dragover", point);
    },

    /** @param {Point} point */
    end(point) {
      if (!drag) return;
      fire(drag.over, drag.welcome ? "drop" : "dragleave", point);
      fire(drag.source, "dragend", point);
      drag = null;
      // The button has yet to be released, which the page does not hear of after a drag.
      const listening = new AbortController();
      for (const type of ["pointerup", "mouseup", "click"]) {
        window.addEventListener(type, (event) => {
          event.preventDefault();
          event.stopImmediatePropagation();
        }, { capture: true, signal: listening.signal });
      }
      window.addEventListener("pointerdown", () => listening.abort(), { capture: true, signal: listening.signal });
      window.addEventListener("keydown", () => listening.abort(), { capture: true, signal: listening.signal });
      window.setTimeout(() => listening.abort(), 1000);
    },
  };
})();
