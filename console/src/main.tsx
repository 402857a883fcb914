import "uplot/dist/uPlot.min.css";
import "./style/theme.css";
import "./style/layout.css";
import "./style/controls.css";
import "./style/data.css";
import "./style/flow.css";
import "./style/tables.css";

import { render } from "preact";
import { App } from "./app";

render(<App />, document.body);
