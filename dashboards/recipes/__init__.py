"""How to add Raah to a site. The install page, the docs and the tests all use the files under files/."""

import re
from dataclasses import dataclass
from pathlib import Path

FILES = Path(__file__).with_name("files")
EXAMPLE_URL, EXAMPLE_ID, EXAMPLE_DOMAIN = "https://raah.example.com", "proj_…", "example.com"


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    advice: str
    paths: tuple[str, ...]

    def files(self, url: str = EXAMPLE_URL, project: str = EXAMPLE_ID, domains: str = EXAMPLE_DOMAIN) -> dict[str, str]:
        """The text of each file by its path, for one installation and project."""
        own = {EXAMPLE_URL: url, EXAMPLE_ID: project, EXAMPLE_DOMAIN: domains}
        examples = re.compile("|".join(map(re.escape, own)))
        texts = {path: (FILES / self.name / path).read_text(encoding="utf-8") for path in self.paths}
        return {path: examples.sub(lambda found: own[found[0]], text) for path, text in texts.items()}


FRAMEWORKS = [
    Recipe("html", "HTML", "Put the tag in the head of every page, ahead of your own scripts.", ("index.html",)),
    Recipe(
        "next",
        "Next.js",
        "For the App Router. Add the tag and RaahRoute to your root layout, and the effect to each error page.",
        ("app/layout.jsx", "app/raah.jsx", "app/error.jsx"),
    ),
    Recipe(
        "react",
        "React",
        "For Vite and React Router. Without a router, leave out data-route and nameRoute.",
        ("index.html", "src/main.jsx"),
    ),
    Recipe(
        "astro",
        "Astro",
        "Put the component in the head of each layout. It works with or without the client router. "
        "An island's uncaught errors reach Raah by themselves.",
        ("src/components/Raah.astro", "src/layouts/Layout.astro"),
    ),
    Recipe(
        "vue",
        "Vue",
        "For Vite and Vue Router. Without a router, leave out data-route and afterEach.",
        ("index.html", "src/main.js"),
    ),
    Recipe(
        "nuxt",
        "Nuxt",
        "Add the script to your configuration, and create the plugin.",
        ("nuxt.config.js", "app/plugins/raah.client.js"),
    ),
    Recipe(
        "sveltekit",
        "SvelteKit",
        "Add the tag, and the two hooks. In SvelteKit 2, set kit.experimental.handleRenderingErrors to true, "
        "so that a crash while rendering reaches handleError.",
        ("src/app.html", "src/routes/+layout.svelte", "src/hooks.client.js"),
    ),
]

PROXIES = [
    Recipe("nginx", "nginx", "Put this in your site's server block, with the secret filled in.", ("raah.conf",)),
    Recipe("caddy", "Caddy", "Put this in your site's block, and give Caddy RAAH_PROXY_SECRET.", ("Caddyfile",)),
    Recipe(
        "cloudflare",
        "Cloudflare",
        "Deploy this Worker on the route /r/* of your site, with a secret named RAAH_PROXY_SECRET.",
        ("worker.mjs",),
    ),
    Recipe(
        "vercel",
        "Vercel",
        "Add this route, and RAAH_PROXY_SECRET to the project's environment variables. "
        "A plain rewrite cannot send the secret.",
        ("vercel.json",),
    ),
]

OTHERS = [
    Recipe(
        "graphql",
        "GraphQL",
        "Give this function to Apollo's HttpLink, urql's Client or graphql-request as their fetch option.",
        ("graphql-fetch.js",),
    ),
    Recipe(
        "server",
        "From a server",
        "Pass on the visitor's address and user agent, so that the event joins their visit. "
        "Set the same RAAH_PROXY_SECRET for Raah and for your server.",
        ("track.mjs",),
    ),
    Recipe(
        "vercel-analytics",
        "Vercel Analytics",
        "Remove the Analytics component or the inject() call, and put this in the head. Calls of track() stay.",
        ("head.html",),
    ),
]

RECIPES = {recipe.name: recipe for recipe in [*FRAMEWORKS, *PROXIES, *OTHERS]}
