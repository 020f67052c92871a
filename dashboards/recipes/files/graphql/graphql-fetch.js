export async function graphqlFetch(url, options) {
  const operation =
    typeof options.body === "string"
      ? JSON.parse(options.body).operationName
      : new URL(url, location.href).searchParams.get("operationName");
  const raah = { operation };
  const response = await fetch(url, { ...options, raah });
  // Only JSON is looked at, and from a copy, so the client never waits and a stream is left alone.
  if (response.headers.get("Content-Type")?.includes("json")) {
    response.clone().json().then(
      (result) => (raah.failed = Boolean(result?.errors?.length)),
      () => {},
    );
  }
  return response;
}
