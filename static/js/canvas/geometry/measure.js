/** Areas and lengths of answers, by the server's rules: the union of the parts, less holes, within the frame. */
/** @import { Outline, Point } from "../types.js" */
/** @typedef {{width: number, height: number}} Frame */
import { crossingsAt, densify, distance } from "./paths.js";

const LEVELS = 256;

/**
 * The stretches of the level `y` that the outlines cover within the frame.
 * @param {Outline[]} outlines
 * @param {number} y
 * @param {number} width
 */
function coveredAt(outlines, y, width) {
  const windings = outlines.map((outline) => [outline.points, ...(outline.holes ?? [])].map(() => 0));
  const crossings = outlines
    .flatMap((outline, part) =>
      [outline.points, ...(outline.holes ?? [])].flatMap((path, ring) =>
        crossingsAt(path, y).map((each) => ({ ...each, part, ring })),
      ),
    )
    .sort((a, b) => a.x - b.x);
  return crossings.flatMap(({ x, turn, part, ring }, index) => {
    windings[part][ring] += turn;
    const inside = windings.some(([outer, ...holes]) => outer && !holes.some(Boolean));
    return inside ? [[x, crossings[index + 1].x].map((end) => Math.min(Math.max(end, 0), width))] : [];
  });
}

/**
 * @param {Outline[]} outlines
 * @param {Frame} frame
 */
function heightsOf(outlines, frame) {
  const all = outlines.flatMap((outline) => outline.points.map(([, y]) => y));
  return [Math.max(Math.min(...all), 0), Math.min(Math.max(...all), frame.height)];
}

/**
 * In square pixels, summed over thin strips.
 * @param {Outline[]} outlines
 * @param {Frame} frame
 */
export function areaOf(outlines, frame) {
  const [top, bottom] = heightsOf(outlines, frame);
  if (!(bottom > top)) return 0;
  let total = 0;
  for (let level = 0.5; level < LEVELS; level++) {
    for (const [left, right] of coveredAt(outlines, top + ((bottom - top) * level) / LEVELS, frame.width))
      total += right - left;
  }
  return (total * (bottom - top)) / LEVELS;
}

/**
 * @param {Outline[]} outlines
 * @param {Frame} frame
 * @param {Point} [spacing]
 */
export function lineLength(outlines, frame, [across, down] = [1, 1]) {
  /** @param {Point} point */
  const inFrame = ([x, y]) => x >= 0 && y >= 0 && x <= frame.width && y <= frame.height;
  let total = 0;
  for (const { points } of outlines) {
    const path = points.every(inFrame) ? points : densify(points, 0.5);
    for (let i = 1; i < path.length; i++) {
      const [a, b] = [path[i - 1], path[i]];
      if (inFrame(a) && inFrame(b)) total += distance([a[0] * across, a[1] * down], [b[0] * across, b[1] * down]);
    }
  }
  return total;
}

/**
 * Whether the server would take it: a line needs length, and an area a pixel's centre, within the frame.
 * @param {Outline} outline
 * @param {Frame} frame
 */
export function isUsable(outline, frame) {
  if (outline.type === "polyline") return lineLength([outline], frame) > 0;
  const [top, bottom] = heightsOf([outline], frame);
  for (let y = Math.ceil(top - 0.5) + 0.5; y < bottom; y++) {
    if (coveredAt([outline], y, frame.width).some(([left, right]) => Math.ceil(right - 0.5) > Math.ceil(left - 0.5)))
      return true;
  }
  return false;
}
