const closest = (event: Event, selector: string) =>
  event.target instanceof Element ? event.target.closest<HTMLElement>(selector) : null;

// Choosing a dimension in the last row of filters brings another empty row.
document.addEventListener("change", (event) => {
  const row = closest(event, ".filter-row:last-child");
  if (!row?.querySelector("select")?.value) return;
  const blank = row.cloneNode(true) as HTMLElement;
  for (const field of blank.querySelectorAll<HTMLInputElement>("input, textarea")) field.value = "";
  row.after(blank);
});

document.addEventListener("click", (event) => {
  const button = closest(event, "[data-move-up]");
  const above = button?.parentElement?.previousElementSibling;
  if (above?.matches(".component-row")) button?.parentElement?.after(above);
});

// Django takes at most 1,000 fields, so the names of components that are not shown stay behind.
document.addEventListener("formdata", (event) => {
  const hidden = closest(event, "[data-components]")?.querySelectorAll<HTMLInputElement>("[name=shown]:not(:checked)");
  for (const box of hidden ?? []) (event as FormDataEvent).formData.delete(`label-${box.value}`);
});
