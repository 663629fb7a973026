/** How long a view waits before it tries again what failed in an outage. */
export const RETRY_SECONDS = 2;

/** Repeats `task` until `signal` aborts: never two at once, and only while the tab is visible. */
export async function poll(signal, seconds, task) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    }
    if (signal.aborted) return;
    await task();
  }
}

/** Debounces `task(isLatest)`. The task should drop its result if `isLatest()` has become false. */
export function afterTyping(task) {
  let timer;
  return () => {
    clearTimeout(timer);
    const own = (timer = setTimeout(() => task(() => own === timer), 250));
  };
}
