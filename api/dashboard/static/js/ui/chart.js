// A bar chart of buckets of time, read by pointer or arrow keys.

import { fill, h } from "../lib/dom.js";

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });
const WEEKDAY = new Intl.DateTimeFormat(undefined, { weekday: "short", hour: "numeric", minute: "2-digit" });

/**
 * `value(bucket)` is a bar's height and `tick(number)` its label on the axis. `summary` is `[figure, caption]`
 * for the whole period, and `describe(bucket)` the same for one bar.
 */
export function chart({ title, tone, buckets, value, tick, summary, describe }) {
  const top = roundUp(Math.max(...buckets.map(value)));
  const times = new Date(buckets.at(-1).at) - new Date(buckets[0].at) > 12 * 3600_000 ? WEEKDAY : CLOCK;
  const timeOf = (bucket) => times.format(new Date(bucket.at));
  const readout = h(".chart-readout");
  let chosen = null;

  const bars = buckets.map((bucket, place) => {
    const bar = h(".bar", { class: !value(bucket) && "zero", onpointerenter: () => choose(place) });
    bar.style.setProperty("--height", `${(100 * value(bucket)) / top}%`);
    return bar;
  });

  function choose(place) {
    bars[chosen]?.classList.remove("chosen");
    bars[place]?.classList.add("chosen");
    chosen = place;
    const [figure, caption] = place === null ? summary : describe(buckets[place]);
    const when = place !== null && timeOf(buckets[place]);
    fill(readout, h("strong", figure), h("span.muted", [when, caption].filter(Boolean).join(" · ")));
  }

  function onkeydown(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    readout.setAttribute("aria-live", "polite");
    choose(Math.min(Math.max((chosen ?? bars.length) + step, 0), bars.length - 1));
  }

  const leave = () => choose(null);
  const label = `${title} over time. Arrow keys read each bar.`;
  leave();
  return h(
    `section.card.chart.${tone}`,
    h("h2", title),
    readout,
    h(
      ".plot",
      h(
        ".bars",
        { tabindex: 0, role: "img", "aria-label": label, onkeydown, onpointerleave: leave, onblur: leave },
        bars,
      ),
      h(
        ".y-axis",
        [top, top / 2, 0].map((number) => h("span", number ? tick(number) : "0")),
      ),
      h(
        ".x-axis",
        h("span", timeOf(buckets[0])),
        h("span", timeOf(buckets[buckets.length >> 1])),
        h("span", "Now"),
      ),
    ),
  );
}

/** Rounds the axis up to a round number whose half, the middle tick, is a whole number. */
function roundUp(number) {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(number, 1)));
  return [2, 4, 6, 8, 10].map((factor) => factor * magnitude).find((top) => top >= number);
}
