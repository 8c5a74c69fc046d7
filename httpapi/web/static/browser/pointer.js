// The mouse and fingers, on the picture of a page.

/** @typedef {(order: {type: string} & Record<string, unknown>) => void} Send */

const buttons = ['left', 'middle', 'right'];
/** A finger that moves further than this scrolls, and is not a tap. */
const tapSlop = 8;
const pixelsPerLine = 40;

/** @param {MouseEvent | KeyboardEvent} event */
export function modifiersOf(event) {
  return Number(event.altKey) | (Number(event.ctrlKey) << 1) | (Number(event.metaKey) << 2) | (Number(event.shiftKey) << 3);
}

/**
 * @param {HTMLCanvasElement} picture whose dataset has the page's width and height
 * @param {HTMLElement} stage which scrolls the picture
 * @param {Send} send
 * @param {(at: MouseEvent) => void} onPress
 */
export function forwardPointer(picture, stage, send, onPress) {
  const scale = () => Number(picture.dataset.width) / picture.clientWidth;

  /** @param {{clientX: number, clientY: number}} event */
  function pointOf({ clientX, clientY }) {
    const box = picture.getBoundingClientRect();
    /** @type {(offset: number, size: string | undefined) => number} */
    const within = (offset, size) => Math.min(Math.max(offset * scale(), 0), Number(size) - 1);
    return { x: within(clientX - box.left, picture.dataset.width), y: within(clientY - box.top, picture.dataset.height) };
  }

  /** @type {string | undefined} */
  let held;

  /**
   * @param {'move' | 'down' | 'up'} phase
   * @param {MouseEvent} event
   */
  function mouse(phase, event) {
    send({ type: 'mouse', phase, ...pointOf(event), button: held, clicks: phase === 'move' ? 0 : event.detail, modifiers: modifiersOf(event) });
  }

  // A tap arrives as these too.
  picture.onmousedown = (event) => {
    event.preventDefault();
    onPress(event);
    held = buttons[event.button];
    if (held) mouse('down', event);
  };
  addEventListener('mousemove', (event) => (held || event.target === picture) && mouse('move', event));
  addEventListener('mouseup', (event) => {
    if (held) mouse('up', event);
    held = undefined;
  });
  picture.oncontextmenu = (event) => event.preventDefault();

  /**
   * Moves a picture that is larger than the stage, and gives the page what is left of the way.
   * @param {MouseEvent} at
   * @param {number} right
   * @param {number} down
   */
  function scroll(at, right, down) {
    const { scrollLeft, scrollTop } = stage;
    stage.scrollBy(right, down);
    const deltaX = stage.scrollLeft === scrollLeft ? right : 0;
    const deltaY = stage.scrollTop === scrollTop ? down : 0;
    if (deltaX || deltaY) send({ type: 'wheel', ...pointOf(at), deltaX: deltaX * scale(), deltaY: deltaY * scale() });
  }

  picture.addEventListener('wheel', (event) => {
    if (event.ctrlKey) return; // Pinching zooms this page.
    event.preventDefault();
    const unit = [1, pixelsPerLine, picture.clientHeight][event.deltaMode];
    scroll(event, event.deltaX * unit, event.deltaY * unit);
  }, { passive: false });

  /** @type {{start: PointerEvent, last: PointerEvent} | undefined} */
  let finger;
  picture.onpointerdown = (event) => {
    finger = event.pointerType === 'touch' && event.isPrimary ? { start: event, last: event } : undefined;
  };
  picture.onpointermove = (event) => {
    if (event.pointerId !== finger?.start.pointerId) return;
    const [right, down] = [finger.last.clientX - event.clientX, finger.last.clientY - event.clientY];
    if (finger.last === finger.start && Math.hypot(right, down) < tapSlop) return;
    scroll(finger.start, right, down);
    finger.last = event;
  };
}
