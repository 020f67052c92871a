import { Link, useLoaderData } from "react-router";

const Home = () => (
  <>
    <h1>Home</h1>
    <Link to="/blog/one">One</Link> <Link to="/crash">Crash</Link>
  </>
);

const Post = () => (
  <>
    <h1>Post {useLoaderData()}</h1>
    <Link to="/blog/blog">Next</Link>
  </>
);

const Crash = () => {
  throw new Error("The page crashed");
};

const slowLoader = ({ params }) => new Promise((done) => setTimeout(done, 50, params.slug));

export const routes = [
  {
    path: "/",
    HydrateFallback: () => null,
    children: [
      { index: true, Component: Home },
      { path: "blog", children: [{ path: ":slug", Component: Post, loader: slowLoader }] },
      { path: "/crash", Component: Crash },
    ],
  },
];
