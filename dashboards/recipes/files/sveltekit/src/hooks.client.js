export function handleError({ error, status }) {
  if (status === 404) return;
  (window.raah ??= { q: [] }).q.push(["error", error]);
  console.error(error);
}
