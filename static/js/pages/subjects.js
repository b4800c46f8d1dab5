import { saveOnChange } from "./feedback.js";

const table = document.getElementById("subjects");

if (table) {
  const subjects = `/api/v1/studies/${table.dataset.study}/subjects`;
  saveOnChange(table, (field) => `${subjects}/${field.closest("tr")?.dataset.subject}`);
}
