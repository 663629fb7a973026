import { svg } from "../lib/dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

// Strokes on a 16 by 16 grid.
const PATHS = {
  overview: "M2.5 2.5h4.5v6H2.5zM9.5 2.5h4v3h-4zM9.5 8h4v5.5h-4zM2.5 11h4.5v2.5H2.5z",
  events: "M1.5 8h3l2-5 3 10 2-5h3",
  webhooks: "M14 2 7 9M14 2 9.5 14 7 9 2 6.5z",
  flows: `${circle(4, 3.5, 1.75)}${circle(12, 12.5, 1.75)}M5.75 3.5h5a2.25 2.25 0 0 1 0 4.5h-5.5a2.25 2.25 0 0 0 0 4.5h5`,
  inbox: "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.75h3l1-1.75H14",
  echo: `${circle(8, 8, 1)}M5 5a4.2 4.2 0 0 0 0 6M11 5a4.2 4.2 0 0 1 0 6M3 3a7 7 0 0 0 0 10M13 3a7 7 0 0 1 0 10`,
  settings: `M2 4.5h6.25M11.75 4.5H14M2 11.5h2.25M7.75 11.5H14${circle(10, 4.5, 1.75)}${circle(6, 11.5, 1.75)}`,
  globe: `${circle(8, 8, 6)}M2 8h12M8 2a9 9 0 0 0 0 12M8 2a9 9 0 0 1 0 12`,
  code: "M5 4.5 1.5 8 5 11.5M11 4.5 14.5 8 11 11.5M9 3 7 13",
  stores: "M2.5 6.5l1-4h9l1 4zM3.5 6.5v7h9v-7M6.5 13.5v-4h3v4",
  doctor: "M6 2.5h4V6h3.5v4H10v3.5H6V10H2.5V6H6z",
  table: "M2 3h12v10H2zM2 6.5h12M6.5 6.5V13",
  chevron: "M6 4l4 4-4 4",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  plus: "M8 3v10M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3 8.5l3.5 3.5L13 4.5",
  copy: "M6 6h7.5v7.5H6zM10 6V2.5H2.5V10H6",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M5 3l8 5-8 5z",
  retry: "M13.5 8a5.5 5.5 0 1 1-1.8-4.07L13.5 5.5M13.5 2v3.5H10",
  edit: "M2.5 13.5l.75-3.25L11 2.5 13.5 5l-7.75 7.75z",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.5 9h7l.5-9",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01",
  info: `${circle(8, 8, 6)}M8 7.5V11M8 5.25v.01`,
  clock: `${circle(8, 8, 6)}M8 4.5V8l2.25 1.5`,
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  theme: `${circle(8, 8, 6)}M8 2v12M8 6l3-3M8 9.5l5-5M8 13l6-6`,
  leave: "M6.5 2.5h-4v11h4M10.5 5l3 3-3 3M13.5 8H6",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
