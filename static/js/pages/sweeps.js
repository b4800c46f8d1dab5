import { byId } from "../dom.js";
import { request } from "../http.js";
import { attempt } from "./feedback.js";

byId("sweeps").addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement && target.dataset.restore)) return;
  const url = target.dataset.restore;
  void attempt(target, target, () =>
    request(url, { method: "PUT", json: { unusable: null } }).then(() => location.reload()),
  );
});
