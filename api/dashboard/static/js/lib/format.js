// Numbers and times as people read them.

import { h } from "./dom.js";

const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
export const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];

export const count = (number) => number.toLocaleString("en");
export const compact = (number) => COMPACT.format(number);
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function duration(milliseconds) {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const [unit, size] = UNITS.find(([, size]) => milliseconds >= size * 1000);
  const amount = Number((milliseconds / size / 1000).toFixed(1));
  return `${amount} ${{ day: "d", hour: "h", minute: "min", second: "s" }[unit]}`;
}

/** Unrounded, such as "1 day 30 minutes". */
export function exactDuration(seconds) {
  const parts = UNITS.map(([unit, size], place) => {
    const amount = (seconds % (UNITS[place - 1]?.[1] ?? Infinity)) / size;
    return [size > 1 ? Math.floor(amount) : amount, unit];
  });
  const shown = parts.filter(([amount]) => amount > 0);
  return (shown.length ? shown : parts.slice(-1)).map((part) => plural(...part)).join(" ");
}

export function exactTime(at) {
  return h("time", { datetime: at, title: at }, DAY_AND_TIME.format(new Date(at)));
}

export function relativeTime(at) {
  return h("time.relative", { datetime: at, title: DAY_AND_TIME.format(new Date(at)) }, distance(at));
}

export function updateRelativeTimes() {
  for (const time of document.querySelectorAll("time.relative")) {
    const text = distance(time.dateTime);
    if (time.textContent !== text) time.textContent = text;
  }
}

function distance(at) {
  const seconds = (new Date(at) - Date.now()) / 1000;
  if (Math.abs(seconds) < 2) return "just now";
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size);
  return RELATIVE.format(Math.trunc(seconds / size), unit);
}
