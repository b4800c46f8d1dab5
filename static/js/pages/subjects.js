import { request } from "../http.js";
import { attempt } from "./feedback.js";

const table = document.getElementById("subjects");

table?.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  const url = `/api/v1/studies/${table.dataset.study}/subjects/${target.closest("tr")?.dataset.subject}`;
  void attempt(target, null, () =>
    request(url, { method: "PATCH", json: { [target.name]: target.value }, keepalive: true }),
  );
});
