/**
 * Shows a logged value with its content. No getter is run.
 * @this {unknown}
 * @returns {string}
 */
// oxlint-disable-next-line no-unused-vars -- the file is sent as a function
function describe() {
  const maxDepth = 8;
  let budget = 2000;

  /**
   * @template T
   * @param {Iterable<T>} items
   * @param {(item: T) => string} showItem
   */
  const list = (items, showItem) => {
    const shown = [];
    for (const item of items) {
      if (budget-- <= 0) return [...shown, "…"].join(", ");
      shown.push(showItem(item));
    }
    return shown.join(", ");
  };

  /**
   * @param {any} value
   * @param {unknown[]} within
   * @returns {string}
   */
  const show = (value, within) => {
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value === "bigint") return `${value}n`;
    if (typeof value === "function") return `[Function ${value.name}]`;
    if (typeof value !== "object" || value === null) return String(value);
    if (within.includes(value)) return "[Circular]";
    if (within.length >= maxDepth) return "…";
    if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
    if (value instanceof Error || value instanceof RegExp) return String(value);
    if (globalThis.Node && value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;

    /** @param {unknown} item */
    const inner = (item) => show(item, [...within, value]);
    if (Array.isArray(value)) return `[${list(value, inner)}]`;
    if (value instanceof Set) return `Set {${list(value, inner)}}`;
    if (value instanceof Map) return `Map {${list(value, ([key, item]) => `${inner(key)} => ${inner(item)}`)}}`;
    return `{${list(Object.keys(value), (key) => {
      const property = Object.getOwnPropertyDescriptor(value, key);
      return `${key}: ${property?.get ? "[Getter]" : inner(property?.value)}`;
    })}}`;
  };
  return show(this, []);
}
