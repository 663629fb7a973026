// The charts of events, deliveries, failures and lag.

import { h } from "../lib/dom.js";
import { compact, count, duration, plural } from "../lib/format.js";
import { chart } from "../ui/chart.js";

const sum = (buckets, value) => buckets.reduce((total, bucket) => total + value(bucket), 0);

export function eventChart(buckets, period) {
  const value = (bucket) => bucket.events;
  return counts("Events", "accent", buckets, value, (some) => [
    count(sum(some, value)),
    some === buckets && `in the last ${period}`,
  ]);
}

export function deliveryCharts(buckets, period) {
  const delivered = (bucket) => bucket.delivered;
  const failed = (bucket) => bucket.failedAttempts;
  return [
    counts("Delivered", "good", buckets, delivered, (some) => {
      const [good, bad] = [sum(some, delivered), sum(some, failed)];
      // Rounded down, so that 100% means no failure.
      return [
        count(good),
        good + bad
          ? `${Math.floor((1000 * good) / (good + bad)) / 10}% of attempts`
          : some === buckets && `in the last ${period}`,
      ];
    }),
    counts("Failed attempts", "bad", buckets, failed, (some) => [
      count(sum(some, failed)),
      plural(
        sum(some, (bucket) => bucket.deadLetters),
        "dead letter",
      ),
    ]),
    chart({
      title: "Lag from write to delivery",
      tone: "warn",
      buckets,
      value: (bucket) => bucket.meanLagMs ?? 0,
      tick: duration,
      summary: lagOf(buckets),
      describe: (bucket) => lagOf([bucket]),
    }),
  ];
}

export const chartGrid = (charts) => h(".charts", { class: charts.length === 3 && "three" }, charts);

function counts(title, tone, buckets, value, describe) {
  return chart({
    title,
    tone,
    buckets,
    value,
    tick: compact,
    summary: describe(buckets),
    describe: (bucket) => describe([bucket]),
  });
}

function lagOf(buckets) {
  const delivered = sum(buckets, (bucket) => bucket.delivered);
  if (!delivered) return ["–", "nothing delivered"];
  const mean = sum(buckets, (bucket) => bucket.meanLagMs * bucket.delivered) / delivered;
  return [duration(mean), `mean, at most ${duration(Math.max(...buckets.map((bucket) => bucket.maxLagMs)))}`];
}
