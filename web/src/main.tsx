import { render } from "preact";

import { App } from "./App";
import { theme } from "./base/store";

theme.subscribe((choice) => document.documentElement.setAttribute("data-theme", choice));
// A new address for the same page differs only in its token.
addEventListener("hashchange", () => location.reload());
render(<App />, document.getElementById("page") ?? document.body);
