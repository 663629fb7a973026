// The page follows the system's theme, unless the user has chosen the other one.

const KEY = "rowcast-theme";

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? "system";
}

export function toggleTheme() {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem(KEY) === opposite) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, opposite);
  applyTheme();
}
