// The search dialog. It remembers the last query, so it can be reopened for the next result.
import { all, allIn, byId, on } from "../core/dom.js";
import { closeSheet } from "../core/sheet.js";
import { afterSwap } from "../core/swap.js";

let query = "";

on("input", "#search", (field) => {
  query = field.value;
});

afterSwap((element) => {
  const [field] = allIn("#search", element);
  if (!field || field.value === query) return;
  field.value = query;
  field.select();
  field.dispatchEvent(new Event("input"));
});

on("keydown", "#sheet:has(#search)", (sheet, event) => {
  const stops = [byId("search"), ...all(".item", sheet)];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops[stops.indexOf(event.target) + step]?.focus();
  else if (event.key === "Enter" && event.target === stops[0]) stops[1]?.click();
  else if (event.key === "Escape") closeSheet();
  else return;
  event.preventDefault();
});
