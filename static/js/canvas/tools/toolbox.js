/** The chosen tool, and the edits that need no gesture. One is made for each case that is opened. */
/** @import { Point, Source } from "../types.js" */
/** @import { Desk } from "./tool.js" */
/** @typedef {"draw" | "spline" | "adjust" | "erase"} ToolName */
import { outlinesOf } from "../geometry/shapes.js";
import { UNANSWERED } from "../store.js";
import { adjust } from "./adjust.js";
import { erase } from "./erase.js";
import { freehand } from "./freehand.js";
import { SplineTool } from "./spline.js";

export class Toolbox {
  /**
   * @param {Desk} desk
   * @param {ToolName} tool
   */
  constructor(desk, tool) {
    this.desk = desk;
    this.tool = tool;
    this.spline = new SplineTool(desk);
    desk.ink.clear();
    desk.offer();
    desk.store.addEventListener("change", () => this.#followStore());
  }

  /** @param {ToolName} tool */
  choose(tool) {
    this.spline.finish(false);
    this.tool = tool;
    this.#followStore();
  }

  /**
   * @param {Point} start
   * @param {Source} source
   * @param {boolean} eraser
   */
  begin(start, source, eraser) {
    this.desk.store.source = source;
    this.desk.offer();
    if (eraser || this.tool === "erase") {
      this.spline.finish(false);
      return erase(this.desk, start);
    }
    if (this.tool === "spline") return this.spline.begin(start);
    return (this.tool === "adjust" ? adjust : freehand)(this.desk, start);
  }

  get canUndo() {
    return this.desk.store.history.done.length + this.spline.knots.length > 0;
  }

  undo() {
    if (!this.spline.undo()) this.desk.store.travel("undo");
  }

  markNotVisible() {
    const { store, say } = this.desk;
    this.spline.finish(false);
    store.commit(store.selected, { state: "not_visible", shapes: [] });
    say(`${store.structure().name}: not visible`);
    store.advance();
  }

  clear() {
    this.spline.finish(false);
    this.desk.store.commit(this.desk.store.selected, UNANSWERED);
  }

  #followStore() {
    const { store, ink, offer } = this.desk;
    offer();
    if (this.spline.key !== store.selected) {
      const left = this.spline;
      this.spline = new SplineTool(this.desk);
      left.finish(false);
    }
    if (this.tool === "spline") this.spline.show();
    if (this.tool === "adjust")
      ink.showKnots(
        outlinesOf(store.shown(store.selected).shapes).flatMap((outline) => outline.knots ?? []),
        store.structure(),
      );
  }
}
