<script>
  import { afterNavigate } from "$app/navigation";
  import { page } from "$app/state";

  let { children } = $props();

  afterNavigate(() => {
    // Without the (groups), which are no part of the address.
    const route = page.route.id && (page.route.id.replace(/\/\([^/]+\)/g, "") || "/");
    (window.raah ??= { q: [] }).q.push(["route", route]);
  });
</script>

{@render children()}
