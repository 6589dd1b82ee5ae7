/** The usual limit of a double click. */
const DOUBLE_TAP_MS = 500;

/** A tapped button is replaced by the next step's buttons, which the second tap of a double tap must not hit. */
export function ignoreDoubleTaps(main: HTMLElement): void {
  main.addEventListener('click', ({ detail, target }) => {
    // A click made with the keyboard has a `detail` of 0.
    if (detail === 0 || !(target as Element).closest('button')) return;
    main.classList.add('settling');
    setTimeout(() => main.classList.remove('settling'), DOUBLE_TAP_MS);
  });
  // The second tap would take the focus from the card, and select a word.
  document.addEventListener('mousedown', (event) => {
    if (main.classList.contains('settling')) event.preventDefault();
  });
}
