export default {
  async fetch(request, env) {
    const path = new URL(request.url).pathname.replace(/^\/r/, "");
    if (path === "/script.js") return fetch("https://raah.example.com/script.js");
    if (path !== "/api/v1/ingest" || request.method !== "POST") return new Response(null, { status: 404 });
    return fetch("https://raah.example.com/api/v1/ingest", {
      method: "POST",
      headers: {
        "User-Agent": request.headers.get("User-Agent") ?? "",
        "X-Raah-Client-IP": request.headers.get("CF-Connecting-IP"),
        "X-Raah-Proxy-Secret": env.RAAH_PROXY_SECRET,
      },
      body: await request.arrayBuffer(),
    });
  },
};
