import { byId } from "../dom.js";
import { request } from "../http.js";
import { onSubmit } from "./feedback.js";

const form = byId("mapping", HTMLFormElement);
const { study, model } = form.dataset;

onSubmit(form, async (values) => {
  const mapped = [...form.querySelectorAll("input")].filter((input) => input.dataset.structure && input.value);
  if (!mapped.length) throw new Error("Give the output of at least one structure.");
  const { channels, ...settings } = Object.fromEntries(values);
  const outputs = Object.fromEntries(mapped.map((input) => [input.dataset.structure, input.valueAsNumber]));
  const json = { ...settings, outputs, exclusive: channels !== "separate" };
  await request(`/api/v1/studies/${study}/models/${model}/raters`, { method: "POST", json });
  location.assign(`/studies/${study}/devices`);
});
