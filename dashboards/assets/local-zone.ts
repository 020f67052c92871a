// Suggests the browser's time zone for a new site.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const option of document.querySelectorAll<HTMLOptionElement>("select[data-local-zone] option")) {
  if (option.value === zone) option.selected = true;
}

export {};
