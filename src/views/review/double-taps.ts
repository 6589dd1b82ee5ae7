/** The usual limit of a double click. */
const DOUBLE_TAP_MS = 500;

/** A button gives way to the next step's, so the second half of a double tap must not reach that. */
export function ignoreDoubleTaps(main: HTMLElement): void {
  main.addEventListener('click', ({ detail, target }) => {
    // A click by the keyboard has no count.
    if (detail === 0 || !(target as Element).closest('button')) return;
    main.classList.add('settling');
    setTimeout(() => main.classList.remove('settling'), DOUBLE_TAP_MS);
  });
  // It would take the focus from the card, and select a word.
  document.addEventListener('mousedown', (event) => {
    if (main.classList.contains('settling')) event.preventDefault();
  });
}
