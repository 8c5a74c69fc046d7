// The browser's getters and methods as plain functions, for walks of a whole page. Firefox is slow to look
// one up on each node from a sandbox, and a form's fields can hide one behind their names.

/** @type {(type: {prototype: object}, name: string) => any} */
function unbound(type, name) {
  const member = Object.getOwnPropertyDescriptor(type.prototype, name);
  return Function.prototype.call.bind(member?.get ?? member?.value);
}

/** @type {(node: Node) => number} */
export const nodeType = unbound(Node, "nodeType");
/** @type {(node: Node) => Node | null} */
export const firstChild = unbound(Node, "firstChild");
/** @type {(node: Node) => Node | null} */
export const nextSibling = unbound(Node, "nextSibling");
/** @type {(node: Node) => string} */
export const textContent = unbound(Node, "textContent");
/** @type {(node: Node) => Node} */
export const rootNode = unbound(Node, "getRootNode");

/** @type {(element: Element) => string} */
export const localName = unbound(Element, "localName");
/** @type {(element: Element) => ShadowRoot | null} */
export const shadowRoot = unbound(Element, "shadowRoot");
/** @type {(element: Element) => HTMLSlotElement | null} */
export const assignedSlot = unbound(Element, "assignedSlot");
/** @type {(element: Element) => number} */
export const childElementCount = unbound(Element, "childElementCount");
/** @type {(element: Element) => boolean} */
export const hasAttributes = unbound(Element, "hasAttributes");
/** @type {(element: Element) => string[]} */
export const attributeNames = unbound(Element, "getAttributeNames");
/** @type {(element: Element, name: string) => string | null} */
export const attribute = unbound(Element, "getAttribute");
/** @type {(element: Element, name: string) => boolean} */
export const hasAttribute = unbound(Element, "hasAttribute");
/** @type {(element: Element, selector: string) => boolean} */
export const matches = unbound(Element, "matches");
/** @type {(element: Element, selector: string) => Element | null} */
export const closest = unbound(Element, "closest");
/** @type {(element: Element, options: CheckVisibilityOptions) => boolean} */
export const checkVisibility = unbound(Element, "checkVisibility");

/** @type {(element: Element, pseudo?: string) => CSSStyleDeclaration} */
export const styleOf = getComputedStyle.bind(window);
/** @type {(style: CSSStyleDeclaration, property: string) => string} */
export const styleValue = unbound(CSSStyleDeclaration, "getPropertyValue");
