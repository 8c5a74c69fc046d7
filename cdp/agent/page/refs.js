// Refs: the numbers by which callers point at this document's elements.

/** Tells this document from any other that the frame shows. */
export const documentToken = crypto.getRandomValues(new Uint32Array(2)).join("-");

export const identity = () => ({ document: documentToken, url: location.href, title: document.title });

/** @type {WeakMap<Element, number>} */
const refByElement = new WeakMap();
/** @type {Map<number, Element>} */
const elementByRef = new Map();
let lastRef = 0;
let refsAtLastSweep = 0;

/** An element keeps its ref for life. @param {Element} element */
export function refOf(element) {
  let ref = refByElement.get(element);
  if (ref === undefined) refByElement.set(element, (ref = ++lastRef));
  elementByRef.set(ref, element);
  return ref;
}

/** The element, if it is still in the page. @param {number} ref */
export function elementOf(ref) {
  const element = elementByRef.get(ref);
  return element?.isConnected ? element : null;
}

/** Lets go of elements that have left the page, whenever the refs have doubled. */
export function sweepRefs() {
  if (elementByRef.size <= 2 * refsAtLastSweep) return;
  for (const [ref, element] of elementByRef) if (!element.isConnected) elementByRef.delete(ref);
  refsAtLastSweep = elementByRef.size;
}
