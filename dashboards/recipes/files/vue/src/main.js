import { createApp } from "vue";
import App from "./App.vue";
import router from "./router";

const raah = (...call) => (window.raah ??= { q: [] }).q.push(call);

router.afterEach((to, from, failure) => {
  if (!failure) raah("route", to.matched.at(-1)?.path);
});

const app = createApp(App);
app.config.errorHandler = (error) => {
  raah("error", error);
  console.error(error);
};
app.use(router).mount("#app");
