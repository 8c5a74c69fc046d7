/**
 * Runs a caller's script. The answer is one string, which crosses either
 * protocol cheaply and at any depth: a tag, then JSON.
 * @param {string} script
 * @param {number} [startBy] a time after which it is too late to begin
 * @returns {Promise<string>}
 */
// oxlint-disable-next-line no-unused-vars -- the file is sent as a function
async function run(script, startBy = Infinity) {
  try {
    if (Date.now() > startBy) return "L";
  } catch {
    // The page has taken its clock away.
  }

  // Called under another name, eval runs in the global scope.
  const globalEval = globalThis.eval;

  /**
   * Reports whether source is a valid program, without running it.
   * @param {string} source
   */
  const parses = (source) => {
    try {
      globalEval(`throw 0;\n${source}`);
    } catch (thrown) {
      if (thrown === 0) return true;
    }
    return false;
  };

  const start = () => {
    const expression = `(${script}\n)`;
    if (/^\s*(\{|(async\s+)?function\b)/.test(script) && parses(expression)) return globalEval(expression);
    try {
      return globalEval(script);
    } catch (thrown) {
      if (!(thrown instanceof SyntaxError) || parses(script)) throw thrown;
      // Nothing has run yet. The script may be one that uses await or return.
      const forms = [`async () => (${script.replace(/;\s*$/, "")}\n)`, `async () => {${script}\n}`];
      const valid = forms.find(parses);
      if (!valid) throw thrown;
      return globalEval(valid);
    }
  };

  /** @param {any} thrown */
  const describe = (thrown) => {
    try {
      const message = typeof thrown === "object" && thrown ? (thrown.message ?? JSON.stringify(thrown)) : thrown;
      return JSON.stringify({ name: String(thrown?.name ?? "Error"), message: String(message).slice(0, 1000) });
    } catch {
      return `{"name":"Error","message":"a value that cannot be shown was thrown"}`;
    }
  };

  let value;
  try {
    value = start();
    value = await (typeof value === "function" ? value() : value);
  } catch (thrown) {
    return `E${describe(thrown)}`;
  }
  try {
    return `V${JSON.stringify(value) ?? ""}`;
  } catch (thrown) {
    return `S${describe(thrown)}`;
  }
}
