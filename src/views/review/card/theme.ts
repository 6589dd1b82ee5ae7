import { app } from '../../shared/host';

export function isDark(): boolean {
  const theme = app.getHostContext()?.theme;
  return theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
}

/** Calls back now and at each change. Returns a function that ends that. */
export function followTheme(update: () => void): () => void {
  update();
  app.addEventListener('hostcontextchanged', update);
  return () => app.removeEventListener('hostcontextchanged', update);
}
