/**
 * Makes a worker's navigator give these values, where it does not already.
 * @param {Record<string, string>} values
 */
// oxlint-disable-next-line no-unused-vars -- the file is sent as a function
function disguise(values) {
  const prototype = Object.getPrototypeOf(navigator);
  for (const [name, value] of Object.entries(values)) {
    const get = Object.getOwnPropertyDescriptor(prototype, name)?.get;
    if (get && value && get.call(navigator) !== value) {
      // A proxy of the real getter still prints as native code.
      Object.defineProperty(prototype, name, { get: new Proxy(get, { apply: () => value }) });
    }
  }
}
