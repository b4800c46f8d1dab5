import { byId } from "../dom.js";
import { editRows } from "./row_editor.js";

const colours = [...byId("colours", HTMLDataListElement).options].map((option) => option.value);

editRows(byId("protocol", HTMLFormElement), (added, above, count) => {
  added.colour.value = colours[(count - 1) % colours.length];
  added.region.value = above?.region.value ?? "";
});
