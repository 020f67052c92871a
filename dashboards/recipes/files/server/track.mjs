// `visitor` has the address and the user agent of the request that your server is answering.
export async function track(visitor, url, name, props) {
  const response = await fetch("https://raah.example.com/api/v1/ingest", {
    method: "POST",
    headers: {
      "User-Agent": visitor.userAgent,
      "X-Raah-Client-IP": visitor.address,
      "X-Raah-Proxy-Secret": process.env.RAAH_PROXY_SECRET,
    },
    body: JSON.stringify({ pid: "proj_…", url, events: [{ type: "custom", name, props }] }),
    signal: AbortSignal.timeout(5000),
  });
  if (!response.ok) throw new Error(`Raah refused the event: ${await response.text()}`);
}
