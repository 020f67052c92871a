declare const SwaggerUIBundle: (options: object) => void;

const host = document.querySelector<HTMLElement>("#reference");

SwaggerUIBundle({
  domNode: host,
  url: host?.dataset.schema,
  validatorUrl: null,
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false,
});

export {};
