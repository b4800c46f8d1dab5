/** @import { Gesture, Point } from "../types.js" */
/** @import { Desk } from "./tool.js" */
import { isUsable } from "../geometry/measure.js";
import { lengthOf } from "../geometry/paths.js";
import { outlinesOf } from "../geometry/shapes.js";
import { applyStroke, plainCorrection } from "../geometry/strokes.js";
import { answerOf } from "../store.js";
import { reachOf } from "./tool.js";

/** Anything shorter on the screen is the pen being put down. */
const SHORTEST_STROKE_PX = 10;
const TOLD = {
  drawn: "drawn",
  added: "part added",
  corrected: "corrected",
  extended: "extended",
  redrawn: "redrawn",
  hole: "hole cut",
};

/**
 * @param {Desk} desk
 * @param {Point} start
 * @returns {Gesture}
 */
export function freehand(desk, start) {
  const stroke = [start];
  desk.ink.showStroke(stroke, desk.store.structure());
  return {
    move(points) {
      stroke.push(...points);
      desk.ink.redraw();
    },
    end() {
      desk.ink.clear();
      if (lengthOf(stroke) * desk.viewport.scale >= SHORTEST_STROKE_PX) keep(desk, stroke);
    },
    cancel: () => desk.ink.clear(),
  };
}

/**
 * @param {Desk} desk
 * @param {Point[]} stroke
 */
function keep(desk, stroke) {
  const { store, say } = desk;
  const { geometry } = store.structure();
  const correction = store.recent
    ? plainCorrection(store.answer(store.recent).shapes, geometry, stroke, reachOf(desk))
    : null;
  const key = correction ? store.recent : store.selected;
  const { shapes, did } =
    correction ?? applyStroke(store.answer().shapes, geometry, stroke, reachOf(desk), store.reading);
  const old = store.answer(key).shapes;
  if (!outlinesOf(shapes).every((outline) => old.includes(outline) || isUsable(outline, store.reading))) {
    return say(
      geometry === "area"
        ? "That encloses nothing of the picture. Draw round the structure."
        : "That is outside the picture.",
    );
  }
  store.commit(key, answerOf(shapes));
  say(`${store.structure(key).name}: ${TOLD[did]}`);
  if (did === "drawn") store.advance();
}
