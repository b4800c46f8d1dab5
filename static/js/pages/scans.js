import { byId } from "../dom.js";
import { request } from "../http.js";
import { acceptFiles } from "./drop.js";
import { attempt, saveOnChange } from "./feedback.js";
import { refreshSoon } from "./live.js";

const list = byId("scans");
const scans = `/api/v1/studies/${list.dataset.study}/scans`;
const drop = document.getElementById("drop");

/** @param {Element} control */
const urlOfRow = (control) => `${scans}/${control.closest("tr")?.dataset.scan}`;

if (drop) {
  acceptFiles(
    drop,
    (file) =>
      `${scans}?${new URLSearchParams({ name: file.name.slice(-200), region: drop.querySelector("select")?.value ?? "" })}`,
    refreshSoon,
  );
}

saveOnChange(list, urlOfRow);

list.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement && "delete" in target.dataset && confirm("Delete this scan?"))) return;
  void attempt(target, target, () => request(urlOfRow(target), { method: "DELETE" }).then(refreshSoon));
});
