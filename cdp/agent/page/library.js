// What the engine calls.

import {
  commit,
  confirmToggle,
  focusedFrame,
  framePlacement,
  pass,
  planPoint,
  prepare,
  subjectBox,
  subjectElement,
  viewport,
} from "./actions.js";
import { query } from "./elements.js";
import { verdict } from "./guard.js";
import { elementOf, identity } from "./refs.js";
import { snapshot } from "./snapshot.js";
import { Refusal, checkDocument } from "./targets.js";
import { scrollingEnds, waitFor } from "./waiting.js";

/**
 * Makes a refusal the function's answer.
 * @template T
 * @param {(argument: T) => unknown} call
 */
function answering(call) {
  return async (/** @type {T} */ argument) => {
    try {
      return await call(argument);
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  };
}

export const library = () => ({
  snapshot: answering(snapshot),
  query: answering(query),
  waitFor: answering(waitFor),
  prepare: answering(prepare),
  planPoint: answering(planPoint),
  checkDocument: answering(checkDocument),
  pass: answering(pass),
  framePlacement: answering(framePlacement),
  identity,
  focusedFrame,
  commit,
  verdict,
  confirmToggle,
  scrollingEnds,
  subjectBox,
  viewport,
  subjectElement,
  elementOf,
});
