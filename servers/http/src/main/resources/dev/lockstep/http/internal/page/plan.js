// Draws a plan from left to right: tables first, and the view's result last.

import { bytes, element, printable, roughly, shape, show } from "./dom.js";

const LANE_PIXELS = 84;
const LEAST_COLUMN_PIXELS = 150;
const NODE_WIDTH = 0.84;

/** An operator stands left of all that read it. Each leaf gets a lane, and any other the middle of its inputs' lanes. */
function arrange(operators) {
  const depths = operators.map(() => 0);
  for (let index = operators.length - 1; index >= 0; index--) {
    for (const input of operators[index].inputs) depths[input] = Math.max(depths[input], depths[index] + 1);
  }
  const columns = Math.max(...depths) + 1;
  const places = [];
  let lanes = 0;
  const place = (index) => {
    const own = operators[index].inputs.flatMap((input) => (places[input] ? [] : [place(input)]));
    places[index] = { x: columns - 1 - depths[index], y: own.length ? (own[0] + own.at(-1)) / 2 : lanes++ };
    return places[index].y;
  };
  place(operators.length - 1);
  return { places, lanes, width: columns - 1 + NODE_WIDTH };
}

function edge(from, to) {
  const [start, bend] = [from.x + NODE_WIDTH, to.x - (1 - NODE_WIDTH) / 2];
  const [high, low] = [from.y + 0.5, to.y + 0.5];
  return shape("path", { d: `M${start},${high} H${to.x - 1 + NODE_WIDTH} C${bend},${high} ${bend},${low} ${to.x},${low}` });
}

function node({ heading, rows, state_bytes: state }, { x, y }, width) {
  const [, kind, detail] = printable(heading).match(/^(\S+) ?(.*)$/);
  const made = element(
    "div",
    state ? "operator stateful" : "operator",
    element("strong", "", kind),
    element("span", "detail", detail),
    element("span", "counts", element("span", "", `${roughly(rows)} ${rows === 1 ? "row" : "rows"}`), element("span", "kept", state ? bytes(state) : "")),
  );
  made.title = printable(heading);
  made.style.left = `${(100 * x) / width}%`;
  made.style.width = `${(100 * NODE_WIDTH) / width}%`;
  made.style.top = `${(y + 0.5) * LANE_PIXELS}px`;
  return made;
}

export function drawPlan(graph, operators) {
  if (operators.length === 0) return show(graph);
  const { places, lanes, width } = arrange(operators);
  const edges = operators.flatMap(({ inputs }, index) => inputs.map((input) => edge(places[input], places[index])));
  graph.style.height = `${lanes * LANE_PIXELS}px`;
  graph.style.minWidth = `${width * LEAST_COLUMN_PIXELS}px`;
  graph.style.maxWidth = `${2 * width * LEAST_COLUMN_PIXELS}px`;
  show(
    graph,
    shape("svg", { viewBox: `0 0 ${width} ${lanes}`, preserveAspectRatio: "none", "aria-hidden": "true" }, ...edges),
    ...operators.map((operator, index) => node(operator, places[index], width)),
  );
}
