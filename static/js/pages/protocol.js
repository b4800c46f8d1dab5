import { byId } from "../dom.js";
import { request } from "../http.js";
import { onSubmit } from "./feedback.js";

const form = byId("protocol", HTMLFormElement);
const body = byId("rows", HTMLTableSectionElement);
const colours = [...byId("colours", HTMLDataListElement).options].map((option) => option.value);
let edited = false;

/** @param {Element} row */
function fieldsOf(row) {
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (row.querySelectorAll("[name]"));
  return Object.fromEntries([...fields].map((field) => [field.name, field]));
}

function addRow() {
  body.append(byId("blank", HTMLTemplateElement).content.cloneNode(true));
  const [added, above] = [...body.rows].reverse().slice(0, 2).map(fieldsOf);
  added.colour.value = colours[(body.rows.length - 1) % colours.length];
  added.region.value = above?.region.value ?? "";
  added.name.focus();
}

document.getElementById("add")?.addEventListener("click", addRow);
if (!body.rows.length) addRow();
body.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement && "remove" in target.dataset)) return;
  target.closest("tr")?.remove();
  edited = true;
});
form.addEventListener("input", () => (edited = true));
addEventListener("beforeunload", (event) => edited && event.preventDefault());

onSubmit(form, async (values) => {
  const rows = [...body.rows]
    .map(fieldsOf)
    .filter((fields) => fields.key.value || fields.name.value.trim())
    .map((fields) =>
      Object.entries(fields).map(([name, field]) => [name, field.type === "checkbox" ? field.checked : field.value]),
    )
    .map((entries) => Object.fromEntries(entries));
  const response = await request(location.pathname, {
    method: "POST",
    json: { instructions: values.get("instructions"), rows },
  });
  edited = false;
  location.assign(response.url);
});
