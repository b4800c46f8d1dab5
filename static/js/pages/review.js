import { request } from "../http.js";
import { onSubmit } from "./feedback.js";

const form = document.getElementById("review");

if (form instanceof HTMLFormElement) {
  onSubmit(form, async (values) => {
    await request(form.dataset.url ?? "", { method: "PUT", json: Object.fromEntries(values) });
    location.assign(location.pathname);
  });
}
