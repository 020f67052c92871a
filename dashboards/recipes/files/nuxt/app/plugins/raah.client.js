export default defineNuxtPlugin((nuxtApp) => {
  const raah = (...call) => (window.raah ??= { q: [] }).q.push(call);
  const nameRoute = (to) => raah("route", to.matched.at(-1)?.path.replaceAll("()", ""));

  const router = useRouter();
  nameRoute(router.currentRoute.value);
  router.afterEach((to, from, failure) => {
    if (!failure) nameRoute(to);
  });

  nuxtApp.hook("vue:error", (error) => {
    raah("error", error);
  });
});
