import { byId } from "../dom.js";
import { request } from "../http.js";
import { onSubmit } from "./feedback.js";

const form = byId("scan", HTMLFormElement);
const { study, scan } = form.dataset;
const slider = form.elements.namedItem("frame");

if (slider instanceof HTMLInputElement) {
  const show = () => {
    byId("preview", HTMLImageElement).src = `/api/v1/cases/${form.dataset.case}/frames/${slider.value}.jpg`;
    byId("frame-number").textContent = String(slider.valueAsNumber + 1);
  };
  slider.addEventListener("input", show);
  for (const button of form.querySelectorAll("button[data-step]")) {
    button.addEventListener("click", () => {
      slider.valueAsNumber += Number(button.getAttribute("data-step"));
      show();
    });
  }
}

onSubmit(form, async (values) => {
  const { spacing_x, spacing_y, ...rest } = Object.fromEntries(values);
  const [x, y] = [spacing_x, spacing_y].map((typed) => String(typed).trim().replace(",", "."));
  const practice = form.querySelector("[name=practice]:checked") !== null;
  const json = { ...rest, practice, spacing_mm: x || y ? [x || y, y || x] : null };
  await request(`/api/v1/studies/${study}/scans/${scan}`, { method: "PATCH", json });
  location.assign(`/studies/${study}/scans?saved`);
});
