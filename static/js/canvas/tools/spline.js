/** @import { Gesture, Outline, Point } from "../types.js" */
/** @import { Desk } from "./tool.js" */
import { isUsable } from "../geometry/measure.js";
import { distance, last, tidy } from "../geometry/paths.js";
import { outlinesOf } from "../geometry/shapes.js";
import { splineThrough } from "../geometry/spline.js";
import { asHole } from "../geometry/strokes.js";
import { newId } from "../ids.js";
import { answerOf } from "../store.js";
import { reachOf } from "./tool.js";

/**
 * @param {Outline["type"]} type
 * @param {string} id
 * @param {Point[]} knots
 * @returns {Outline}
 */
export const splineOutline = (type, id, knots) => ({
  type,
  points: tidy(splineThrough(knots, type === "polygon")),
  spline: { id, knots },
});

/** Tap by tap. From the moment that the taps make a shape, each is saved, so there is no unfinished work to lose. */
export class SplineTool {
  #id = newId();
  /** The taps from before there were enough for a shape. @type {Point[]} */
  #early = [];

  /** @param {Desk} desk */
  constructor(desk) {
    this.desk = desk;
    this.key = desk.store.selected;
  }

  get outline() {
    return outlinesOf(this.desk.store.answer(this.key).shapes).find((outline) => outline.spline?.id === this.#id);
  }

  get knots() {
    return this.outline?.spline?.knots ?? this.#early;
  }

  /**
   * @param {Point} start
   * @returns {Gesture}
   */
  begin(start) {
    let at = start;
    const show = () => this.desk.ink.showKnots([...this.knots, at], this.desk.store.structure(this.key));
    show();
    return {
      move(points) {
        at = last(points);
        show();
      },
      end: () => this.#tap(at),
      cancel: () => this.show(),
    };
  }

  /** Take back a tap that the store does not know of, and say whether there was one. */
  undo() {
    const undone = !this.outline && this.#early.pop() !== undefined;
    this.show();
    return undone;
  }

  /** @param {boolean} moveOn */
  finish(moveOn) {
    const { store, say } = this.desk;
    const { outline, key } = this;
    this.#id = newId();
    this.#early = [];
    this.show();
    if (!outline) return;
    const others = store.answer(key).shapes.filter((shape) => shape !== outline);
    const holed = outline.type === "polygon" && asHole(others, outline.points, reachOf(this.desk));
    if (holed) store.commit(key, answerOf(holed));
    say(`${store.structure(key).name}: ${holed ? "hole cut" : "drawn"}`);
    if (moveOn && !others.length) store.advance();
  }

  show() {
    this.desk.ink.showKnots(this.knots, this.desk.store.structure(this.key));
  }

  /** @param {Point} point */
  #tap(point) {
    const { store } = this.desk;
    const { knots, outline: old } = this;
    const closed = store.structure(this.key).geometry === "area";
    const reach = reachOf(this.desk) * 0.7;
    const repeats = knots.length > 0 && distance(point, last(knots)) < reach / 2;
    if (old && (repeats || (closed && distance(point, knots[0]) < reach))) return this.finish(true);
    if (!repeats) {
      const outline = splineOutline(closed ? "polygon" : "polyline", this.#id, [...knots, point]);
      if (isUsable(outline, store.reading))
        store.commit(this.key, answerOf([...store.answer(this.key).shapes.filter((shape) => shape !== old), outline]));
      else if (!old) this.#early.push(point);
    }
    this.show();
  }
}
