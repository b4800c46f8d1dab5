/** The reading room: one case open at a time, and the way from each to the next. */
/** @import { Cases, Loaded } from "./cases.js" */
/** @import { Server } from "./sync/server.js" */
/** @import { Sync } from "./sync/sync.js" */
/** @import { ToolName } from "./tools/toolbox.js" */
import { byId, messageOf } from "../dom.js";
import { RequestError } from "../http.js";
import { Cine } from "./cine.js";
import { fingerDraws, notePen } from "./panel/view.js";
import { Pointers } from "./input/pointers.js";
import { offer, say } from "./panel/messages.js";
import { remember } from "./preferences.js";
import { Ink } from "./render/ink.js";
import { Scene } from "./render/scene.js";
import { Store } from "./store.js";
import { Activity } from "./sync/activity.js";
import { Toolbox } from "./tools/toolbox.js";
import { Viewport } from "./viewport.js";

/** The prompt sits here, above the picture. */
const HEADROOM_PX = 48;
const SHOWN_AFTER_MS = 120;

/** Emits "change" whenever anything that the panels show may have changed, and "signed-out". */
export class Room extends EventTarget {
  submitting = false;
  /** The case most recently asked for, which may still be loading. */
  #wanted = "";
  /** Each case that has been opened, for its undo steps. @type {Map<string, Store>} */
  #stores = new Map();

  /**
   * @param {{server: Server, sync: Sync, cases: Cases}} services
   * @param {Loaded} first
   */
  constructor({ server, sync, cases }, first) {
    super();
    this.server = server;
    this.sync = sync;
    this.cases = cases;
    this.activity = new Activity(server);
    this.viewport = new Viewport(byId("canvas"), HEADROOM_PX);
    this.scene = new Scene(this.viewport);
    this.ink = new Ink(byId("canvas", HTMLCanvasElement), this.viewport);
    this.pointers = new Pointers(this.viewport, {
      begin: (start, source, eraser) => {
        if (this.canDraw) return this.open.toolbox.begin(start, source, eraser);
        if (source === "pen")
          say(this.reading.locked ? "This case is locked." : "You can draw only on the marked frame.");
        return null;
      },
      fingerDraws,
      onPen: notePen,
      onIdle: this.changed,
    });
    sync.addEventListener("change", this.changed);
    this.open = this.#enter(first, "draw");
    this.viewport.show(first.reading);
  }

  changed = () => void this.dispatchEvent(new Event("change"));

  get reading() {
    return this.open.store.reading;
  }

  get canDraw() {
    return this.open.cine.isOnStill && !this.reading.locked && !this.submitting;
  }

  /** @param {string} id */
  async goTo(id) {
    this.#wanted = id;
    try {
      const loaded = await this.cases.load(id);
      if (this.#wanted !== id) return;
      this.#swap(loaded);
      this.viewport.show(loaded.reading);
    } catch (error) {
      this.#explain("That case cannot be opened.", error);
    }
  }

  /**
   * Ask the server about the open case, and show it afresh if it has changed elsewhere.
   * @param {boolean} [regardless]
   */
  async refresh(regardless = false) {
    const { reading, open } = this;
    const fresh = await this.server.reading(reading.id);
    this.cases.update(fresh);
    const seen = this.sync.revisionsOf(reading);
    const isNewer = fresh.answers.some(({ structure, revision }) => revision > seen[structure]);
    // An edit of ours that is under way or waiting keeps its base, so the server will ask whose version stands.
    const isWaiting = this.sync.entries.some((entry) => entry.case === reading.id);
    const hasChanged = fresh.locked !== reading.locked || (isNewer && !isWaiting);
    if (this.open === open && (regardless || (hasChanged && !this.pointers.isDrawing))) {
      this.#swap({ reading: fresh, still: open.cine.still });
    }
  }

  /** @returns {Promise<boolean>} Whether that was the last case to do. */
  async submit() {
    const { reading } = this;
    this.open.toolbox.spline.finish(false);
    this.submitting = true;
    this.changed();
    try {
      await this.sync.flush();
      if (this.sync.entries.some((entry) => entry.case === reading.id)) {
        if (this.sync.state === "signed_out") throw new RequestError(401);
        throw new Error(
          this.sync.state === "refused" ? "Tap the red notice above." : "It can be once you are online again.",
        );
      }
      const json = { revisions: this.sync.revisionsOf(reading) };
      this.cases.update(await (await this.server.send(`/cases/${reading.id}/submit`, { method: "POST", json })).json());
    } catch (error) {
      this.#explain("The case was not submitted.", error);
      if (error instanceof RequestError && error.status === 409) void this.refresh(true).catch(() => {});
      return false;
    } finally {
      this.submitting = false;
      this.changed();
    }
    const next = this.cases.toDoAfter(reading.id);
    say(`${this.cases.nameOf(reading.id)} submitted`);
    reading.locked = reading.submitted = true;
    if (next) await this.goTo(next.id);
    this.changed();
    return !next;
  }

  /** What can wait until the case is on the screen. A case that was fetched ahead may have changed since. */
  #getAhead() {
    this.cases.prefetchAround(this.reading.id);
    this.refresh().catch(() => {}); // If it has, a save's base revision still catches that.
    this.open.cine.warm();
  }

  /** @param {Loaded} loaded */
  #swap(loaded) {
    this.pointers.finish();
    const { store, toolbox, cine } = this.open;
    const isSameCase = loaded.reading.id === store.reading.id;
    toolbox.spline.finish(false);
    cine.close();
    this.open = this.#enter(loaded, isSameCase || toolbox.tool === "spline" ? toolbox.tool : "draw");
    if (isSameCase) this.open.store.select(store.selected);
    this.changed();
  }

  /**
   * @param {Loaded} loaded
   * @param {ToolName} tool
   */
  #enter({ reading, still }, tool) {
    const { server, sync, scene, viewport, ink } = this;
    const store = new Store(reading, sync.open(reading), (key, answer, source) =>
      sync.save(reading.id, key, { ...answer, source }),
    );
    const earlier = this.#stores.get(reading.id);
    if (earlier) store.continueFrom(earlier);
    this.#stores.set(reading.id, store);
    scene.open(store);
    const cine = new Cine(reading, still, { server, say, show: (picture) => scene.showPicture(picture) });
    for (const part of [store, cine]) part.addEventListener("change", this.changed);
    this.activity.timeCase(reading.locked ? null : reading.id);
    remember(`case.${sync.outbox.seat}`, reading.id);
    setTimeout(() => this.open.store === store && this.#getAhead(), SHOWN_AFTER_MS);
    return { store, cine, toolbox: new Toolbox({ store, viewport, ink, say, offer }, tool) };
  }

  /**
   * @param {string} what
   * @param {unknown} error
   */
  #explain(what, error) {
    if (error instanceof RequestError && error.status === 401) this.dispatchEvent(new Event("signed-out"));
    else say(`${what} ${messageOf(error)}`, "bad");
  }
}
