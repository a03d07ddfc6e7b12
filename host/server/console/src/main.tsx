import "uplot/dist/uPlot.min.css";
import "./styles/theme.css";
import "./styles/parts.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/editor.css";
import "./styles/plan.css";
import "./styles/results.css";
import "./styles/sensors.css";

import { render } from "preact";
import { App } from "./shell/App";
import { watchServer } from "./shell/overview";

void watchServer();
render(<App />, document.getElementById("console") as HTMLElement);
