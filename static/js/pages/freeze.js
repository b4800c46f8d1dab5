import { byId } from "../dom.js";
import { request } from "../http.js";
import { onSubmit } from "./feedback.js";

const form = byId("freeze", HTMLFormElement);

onSubmit(form, async (values) => {
  await request(`/api/v1/studies/${form.dataset.study}/frozen-reports`, {
    method: "POST",
    json: Object.fromEntries(values),
  });
  form.reset();
  location.reload();
});
