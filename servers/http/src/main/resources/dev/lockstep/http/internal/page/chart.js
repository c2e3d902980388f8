// An area chart of rates, one a second, with the newest at the right edge.

import { shape } from "./dom.js";

const FEWEST_POINTS = 30;
const HEIGHT = 100;

export function chart(rates) {
  const width = Math.max(rates.length, FEWEST_POINTS) - 1;
  const first = width + 1 - rates.length;
  const top = 1.08 * Math.max(1, ...rates);
  const line = rates.map((rate, index) => `${first + index},${(HEIGHT * (1 - rate / top)).toFixed(1)}`).join(" ");
  return shape(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    shape("polygon", { points: `${first},${HEIGHT} ${line} ${width},${HEIGHT}` }),
    shape("polyline", { points: line }),
  );
}
