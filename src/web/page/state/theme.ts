const KEY = "theme";

export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? "";
}

/** To the opposite of the system's theme, or back to following the system. */
export function switchTheme(): void {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem(KEY) === opposite) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, opposite);
  applyTheme();
}
