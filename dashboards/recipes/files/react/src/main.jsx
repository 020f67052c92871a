import { createRoot } from "react-dom/client";
import { createBrowserRouter } from "react-router";
import { RouterProvider } from "react-router/dom";
import { routes } from "./routes";

const raah = (...call) => (window.raah ??= { q: [] }).q.push(call);

const router = createBrowserRouter(routes);

function nameRoute({ matches, navigation }) {
  if (navigation.state !== "idle") return;
  const join = (parent, { route: { path = "" } }) => (path.startsWith("/") ? path : `${parent}/${path}`);
  raah("route", matches.reduce(join, "").replace(/\/+/g, "/").replace(/(.)\/$/, "$1"));
}
nameRoute(router.state);
router.subscribe(nameRoute);

// An error that no boundary catches reaches Raah by itself.
function onCaughtError(error) {
  raah("error", error);
  console.error(error);
}

createRoot(document.getElementById("root"), { onCaughtError }).render(<RouterProvider router={router} />);
