export async function graphqlFetch(url, options) {
  const operation =
    typeof options.body === "string"
      ? JSON.parse(options.body).operationName
      : new URL(url, location.href).searchParams.get("operationName");
  const raah = { operation };
  const response = await fetch(url, { ...options, raah });
  // Only JSON is read, and from a copy, so a stream or a subscription is left alone.
  if (response.headers.get("Content-Type")?.includes("json")) {
    const result = await response.clone().json().catch(() => null);
    raah.failed = Boolean(result?.errors?.length);
  }
  return response;
}
