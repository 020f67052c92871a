import { h } from "vue";
import { createRouter, createWebHistory, RouterLink } from "vue-router";

const link = (to, text) => h(RouterLink, { to }, () => text);

const Home = { render: () => [h("h1", "Home"), link("/blog/one", "One"), link("/crash", "Crash")] };
const Post = { render: ({ $route }) => [h("h1", `Post ${$route.params.slug}`), link("/blog/blog", "Next")] };
const Crash = {
  render() {
    throw new Error("The page crashed");
  },
};

export default createRouter({
  history: createWebHistory(),
  routes: [
    { path: "/", component: Home },
    { path: "/blog/:slug", component: Post },
    { path: "/crash", component: Crash },
  ],
});
