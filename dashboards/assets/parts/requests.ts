import htmx from "htmx.org";

// The content security policy allows no inline style and no evaluated code.
Object.assign(htmx.config, {
  includeIndicatorStyles: false,
  allowEval: false,
  allowScriptTags: false,
  attributesToSettle: [],
  historyEnabled: false,
});
