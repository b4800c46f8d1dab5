/** What every tool is given. A tool turns a gesture into at most one commit to the store. */
/** @import { Ink } from "../render/ink.js" */
/** @import { Store } from "../store.js" */
/** @import { Viewport } from "../viewport.js" */

/**
 * @typedef {object} Desk
 * @property {Store} store
 * @property {Viewport} viewport
 * @property {Ink} ink
 * @property {(text: string) => void} say
 * @property {(label?: string, action?: () => void) => void} offer A button that stays until the store next changes.
 */

const REACH_PX = 14;

/**
 * How near counts as touching, in pixels of the frame. A fingertip is less exact than a pen.
 * @param {Desk} desk
 */
export const reachOf = ({ store, viewport }) => (REACH_PX * (store.source === "touch" ? 1.6 : 1)) / viewport.scale;

/**
 * The structures' keys, the selected one first.
 * @param {Store} store
 */
export const selectedFirst = (store) => [
  ...new Set([store.selected, ...store.reading.structures.map(({ key }) => key)]),
];
