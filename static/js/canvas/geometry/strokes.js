/** What a freehand stroke means, given what has been drawn already. */
/** @import { Geometry, Outline, Point, Shape } from "../types.js" */
/** @import { Frame } from "./measure.js" */
/** @import { Contour } from "./shapes.js" */
/** @typedef {{shapes: Shape[], did: "drawn" | "added" | "corrected" | "extended" | "redrawn" | "hole"}} Outcome */
import { areaOf } from "./measure.js";
import { densify, distance, encloses, last, lengthOf, nearestOn, ringArea, tidy } from "./paths.js";
import { extendLine, replaceStretch, trimToPath } from "./reshape.js";
import { contoursByDistance, withContour } from "./shapes.js";

/** @param {Point[]} stroke */
const isLoop = (stroke) => distance(stroke[0], last(stroke)) < 0.3 * lengthOf(stroke);

/**
 * Beside a small outline, the usual reach would take in everything.
 * @param {Contour} contour
 * @param {number} reach
 */
const reachFor = ({ path, closed }, reach) =>
  Math.min(reach, closed ? Math.sqrt(ringArea(path)) / 4 : lengthOf(path) / 4);

/**
 * @param {Shape[]} shapes The selected structure's.
 * @param {Geometry} geometry
 * @param {Point[]} stroke
 * @param {number} reach How near counts as touching, in pixels of the frame.
 * @param {Frame} frame
 * @returns {Outcome}
 */
export function applyStroke(shapes, geometry, stroke, reach, frame) {
  /** @type {Outline} */
  const drawn = { type: geometry === "area" ? "polygon" : "polyline", points: tidy(stroke) };
  const holed = geometry === "area" && asHole(shapes, drawn.points, reach);
  if (holed) return { shapes: holed, did: "hole" };
  for (const contour of contoursByDistance(shapes, stroke[0])) {
    const { path, closed } = contour;
    if (closed && isLoop(stroke) && mostlyTheSame(path, drawn.points, frame))
      return { shapes: withContour(shapes, contour, stroke), did: "redrawn" };
    const near = reachFor(contour, reach);
    // A loop that crosses the outline is another part, not a correction that overshot.
    const trimmed = closed && isLoop(stroke) ? stroke : trimToPath(path, closed, drawn.points, near);
    const corrected = trimmed && replaceStretch(path, closed, trimmed, near);
    if (corrected) return { shapes: withContour(shapes, contour, corrected), did: "corrected" };
    const extended = !closed && extendLine(path, stroke, near);
    if (extended) return { shapes: withContour(shapes, contour, extended), did: "extended" };
  }
  return { shapes: [...shapes, drawn], did: shapes.length ? "added" : "drawn" };
}

/**
 * A stroke for the structure that was just drawn, although the next one is already selected. It must be
 * unmistakable: structures lie side by side, and a fascia runs along its muscle's very edge.
 * @param {Shape[]} shapes Those of the structure that was just drawn.
 * @param {Geometry} wanted That of the one that is now selected.
 * @param {Point[]} stroke
 * @param {number} reach
 * @returns {Outcome | null}
 */
export function plainCorrection(shapes, wanted, stroke, reach) {
  if (isLoop(stroke)) return null;
  for (const contour of contoursByDistance(shapes, stroke[0])) {
    const { path, closed } = contour;
    const near = reachFor(contour, reach);
    const corrected = replaceStretch(path, closed, stroke, near);
    const isDetour = () =>
      distance(stroke[0], last(stroke)) < 0.6 * lengthOf(path) &&
      stroke.some((point) => nearestOn(path, closed, point).distance > near);
    if (corrected && (wanted === "area" || (!closed && isDetour())))
      return { shapes: withContour(shapes, contour, corrected), did: "corrected" };
    const extended = !closed && !corrected && extendLine(path, stroke, near);
    if (extended) return { shapes: withContour(shapes, contour, extended), did: "extended" };
  }
  return null;
}

/**
 * The shapes with the ring cut out of the part that it lies well inside; null if there is none.
 * @param {Shape[]} shapes
 * @param {Point[]} ring
 * @param {number} reach
 */
export function asHole(shapes, ring, reach) {
  const probes = densify(ring, reach);
  const contours = contoursByDistance(shapes, ring[0]);
  /** @param {Contour} contour */
  const liesClear = (contour) =>
    probes.every(
      (point) =>
        encloses(contour.path, point) === contour.hole < 0 &&
        nearestOn(contour.path, true, point).distance > reachFor(contour, reach),
    );
  const around = contours.find(
    ({ outline, hole }) => hole < 0 && contours.filter((each) => each.outline === outline).every(liesClear),
  );
  return around
    ? withContour(shapes, { outline: around.outline, hole: around.outline.holes?.length ?? 0 }, ring)
    : null;
}

/**
 * @param {Point[]} first
 * @param {Point[]} second
 * @param {Frame} frame
 */
function mostlyTheSame(first, second, frame) {
  /** @param {Point[][]} rings */
  const area = (...rings) =>
    areaOf(
      rings.map((points) => ({ type: "polygon", points })),
      frame,
    );
  const union = area(first, second);
  return area(first) + area(second) - union > 0.4 * union;
}
