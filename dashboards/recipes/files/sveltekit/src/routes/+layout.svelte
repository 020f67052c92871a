<script>
  import { afterNavigate } from "$app/navigation";

  let { children } = $props();

  afterNavigate(({ to }) => {
    // Without the (groups), which are no part of the address.
    const route = to?.route.id && (to.route.id.replace(/\/\([^/]+\)/g, "") || "/");
    (window.raah ??= { q: [] }).q.push(["route", route]);
  });
</script>

{@render children()}
