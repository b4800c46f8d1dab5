/** Start the reading room. */
import { byId, messageOf, oncePerFrame } from "../dom.js";
import { Cases } from "./cases.js";
import { checklist } from "./panel/checklist.js";
import { flow } from "./panel/flow.js";
import { ask } from "./panel/messages.js";
import { saveState } from "./panel/save_state.js";
import { toolbar } from "./panel/toolbar.js";
import { transport } from "./panel/transport.js";
import { setUpView } from "./panel/view.js";
import { recall } from "./preferences.js";
import { Room } from "./room.js";
import { Outbox } from "./sync/outbox.js";
import { Server } from "./sync/server.js";
import { Sync } from "./sync/sync.js";

async function start() {
  const { study = "", seat = "", user = "", round = "1", briefed } = byId("room").dataset;
  const server = new Server(user, round);
  // Each round has an outbox of its own, so that nothing left from one is sent, or shown, in the next.
  const outbox = new Outbox(round === "1" ? seat : `${seat}/${round}`);
  const sync = new Sync(server, outbox);
  const [all] = await Promise.all([server.cases(study), sync.recover()]);
  const cases = new Cases(server, all);
  const leftAt = all.find(({ id, submitted }) => id === recall(`case.${outbox.seat}`) && !submitted);
  const first = await cases.load((leftAt ?? cases.toDoAfter() ?? cases.scored[0]).id);

  const room = new Room({ server, sync, cases }, first);
  const panels = [
    toolbar(room),
    checklist(room),
    transport(room),
    flow(room, { study, briefed: briefed !== undefined }),
  ];
  const paint = () => panels.forEach((update) => update());
  // Whether work is saved is never shown late, not even by a frame.
  const showSaveState = saveState(room);
  room.addEventListener("change", showSaveState);
  room.addEventListener("change", oncePerFrame(paint));
  paint();
  showSaveState();
  byId("canvas").classList.remove("loading");
  byId("room").inert = false;
  void sync.flush();
}

setUpView();
start().catch(async (error) => {
  await ask({ title: "Your cases cannot be loaded", text: messageOf(error), choices: { again: "Try again" } });
  location.reload();
});
