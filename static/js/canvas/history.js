/** @import { Answer } from "./types.js" */
/** @typedef {{key: string, before: Answer, after: Answer}} Step */

/** Undo and redo within one case: a step for each gesture. */
export class History {
  /** @type {Step[]} */
  done = [];
  /** @type {Step[]} */
  undone = [];

  /** @param {Step} step */
  add(step) {
    this.done.push(step);
    this.undone = [];
  }

  undo() {
    const step = this.done.pop();
    if (step) this.undone.push(step);
    return step && { key: step.key, answer: step.before };
  }

  redo() {
    const step = this.undone.pop();
    if (step) this.done.push(step);
    return step && { key: step.key, answer: step.after };
  }
}
