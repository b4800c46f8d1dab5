/** Saying truthfully whether the work is saved, and asking what to do when the server will not take it. */
/** @import { Room } from "../room.js" */
/** @import { Entry } from "../sync/outbox.js" */
/** @import { Answer } from "../types.js" */
import { byId, contextOf, make, setText } from "../../dom.js";
import { paintShapes } from "../render/outlines.js";
import { ask } from "./messages.js";

const STATES = {
  saved: ["good", "✓ Saved"],
  saving: ["", "Saving…"],
  offline: ["warn", "Offline: kept on this device"],
  signed_out: ["warn", "Sign in again to save"],
  refused: ["bad", "Not saved: tap to see why"],
};

/** @param {Room} room */
export function saveState(room) {
  const { sync } = room;
  /** Those that the rater has been asked about, so that "Later" is respected. @type {WeakSet<object>} */
  const asked = new WeakSet();
  let asking = false;

  async function explain() {
    const refused = sync.entries.find((entry) => entry.refusal);
    if (asking) return;
    asking = true;
    try {
      if (refused) await settle(room, refused);
      else if (sync.state === "signed_out") await askToSignIn(room);
      else await ask({ title: byId("save-text").textContent, text: reassurance(room), choices: { ok: "Close" } });
    } finally {
      asking = false;
      room.changed();
    }
  }
  byId("save-state").onclick = explain;
  room.addEventListener("signed-out", () => askToSignIn(room));

  return () => {
    const atRisk = !sync.isKept && sync.state === "offline";
    const [tone, text] = atRisk ? ["bad", "Not saved: keep this page open"] : STATES[sync.state];
    byId("save-state").className = `save-state ${tone}`;
    setText(byId("save-text"), text);
    const refusal = sync.entries.find((entry) => entry.refusal)?.refusal;
    if (refusal && !asked.has(refusal) && !asking && !room.pointers.isDrawing) {
      asked.add(refusal);
      void explain();
    }
  };
}

/** @param {Room} room */
function reassurance({ sync }) {
  if (sync.state === "saved") return "The server has everything that you have drawn.";
  if (!sync.isKept)
    return "This browser is not storing your latest work, so do not close this page. It will be sent as soon as the server answers.";
  return "Your latest work is kept on this device, even if you close the page, and will be sent when the server answers. You can go on drawing.";
}

/** @param {Room} room */
async function askToSignIn({ sync }) {
  const kept = sync.isKept
    ? "Your work is kept on this device, and will be sent once you have signed in."
    : "Keep this page open, and sign in in another tab.";
  const choice = await ask({
    title: "You have been signed out",
    text: kept,
    choices: { later: "Later", go: "Sign in" },
  });
  if (choice === "go") open(`/sign-in?next=${encodeURIComponent(location.pathname)}`, sync.isKept ? "_self" : "_blank");
}

/**
 * @param {Room} room
 * @param {Entry} entry
 */
async function settle(room, entry) {
  const { refusal, body } = entry;
  const structure = room.cases.all
    .find(({ id }) => id === entry.case)
    ?.structures.find(({ key }) => key === entry.structure);
  const subject = `${structure?.name ?? "Your comment"}, ${room.cases.nameOf(entry.case).toLowerCase()}`;
  const still = await room.cases.load(entry.case).then(
    (loaded) => loaded.still,
    () => null,
  );
  /** @type {(caption: string, answer: Answer | null | undefined) => Node[]} */
  const picture = (caption, answer) =>
    still && answer && structure ? [version(still, answer, structure.colour, caption)] : [];
  const mine = "state" in body ? body : null;

  const choice = await ask(
    refusal?.stale
      ? {
          title: `Two versions: ${subject}`,
          text: "This was also changed in another tab or on another tablet. Nothing has been overwritten. Which should stand?",
          pictures: [...picture("The other version", refusal.theirs), ...picture("This version", mine)],
          choices: { later: "Later", discard: "Keep the other version", send: "Keep this version" },
        }
      : {
          title: `Not saved: ${subject}`,
          text: `${refusal?.reason} Your version stays on this device until it is saved or you discard it. ${"text" in body ? `You wrote: ${body.text}` : ""}`,
          pictures: picture("Your version", mine),
          choices: { discard: "Discard it", send: "Try again", later: "Keep it for now" },
        },
  );
  if (choice !== "send" && choice !== "discard") return;
  await room.sync.settle(entry, choice);
  if (entry.case === room.reading.id) await room.refresh(true).catch(() => room.goTo(entry.case));
}

/**
 * @param {ImageBitmap} still
 * @param {Answer} answer
 * @param {string} colour
 * @param {string} caption
 */
function version(still, answer, colour, caption) {
  const canvas = make("canvas", { width: still.width, height: still.height });
  const context = contextOf(canvas);
  context.drawImage(still, 0, 0);
  paintShapes(context, answer.shapes, { colour, selected: true, scale: 320 / still.width });
  const state = { drawn: "", not_visible: ": not visible", unanswered: ": no answer" }[answer.state];
  return make("figure", {}, canvas, make("figcaption", {}, caption + state));
}
