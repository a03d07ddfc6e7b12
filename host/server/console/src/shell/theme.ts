// Light or dark: the system's choice, until the user makes another.

import { computed, effect, signal } from "@preact/signals";

const KEY = "symbiote-theme";

const system = matchMedia("(prefers-color-scheme: dark)");
const isSystemDark = signal(system.matches);
const chosen = signal(localStorage.getItem(KEY));

system.addEventListener("change", ({ matches }) => {
  isSystemDark.value = matches;
});

export const theme = computed(() => chosen.value ?? (isSystemDark.value ? "dark" : "light"));

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

export function switchTheme(): void {
  chosen.value = theme.value === "dark" ? "light" : "dark";
  localStorage.setItem(KEY, chosen.value);
}
