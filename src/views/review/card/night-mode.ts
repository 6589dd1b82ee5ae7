/** The classes by which note types know Anki's night mode. */
export function setNightMode(html: Element, body: Element, isDark: boolean): void {
  html.classList.toggle('night-mode', isDark);
  for (const name of ['nightMode', 'night_mode']) body.classList.toggle(name, isDark);
}
