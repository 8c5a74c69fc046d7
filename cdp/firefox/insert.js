/**
 * Inserts text at the caret, as an input method would. If the caret is in a
 * frame, it returns that frame's window instead.
 * @param {string} text
 * @returns {Window | null}
 */
// oxlint-disable-next-line no-unused-vars -- the file is sent as a function
function insert(text) {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (focused instanceof HTMLIFrameElement || focused instanceof HTMLFrameElement) return focused.contentWindow;
  if (!focused?.matches(":read-write")) return null;
  // The command fires no such event, and editors rely on it.
  const notice = new InputEvent("beforeinput", { inputType: "insertText", data: text, bubbles: true, cancelable: true, composed: true });
  if (focused.dispatchEvent(notice)) document.execCommand(text ? "insertText" : "delete", false, text);
  return null;
}
