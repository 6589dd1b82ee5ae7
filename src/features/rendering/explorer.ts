// Finds out what a side's controls do, by clicking each one in the sandbox and undoing the click.
import { type Element, isTag } from 'domhandler';
import { foldedBy, isButton, isCloze, type NoteText, wordsIn } from '@/text/card-controls';
import { plain } from '@/text/readable';
import type { Sandbox } from './sandbox';
import type { Snapshot } from './snapshot';

const MAX_CONTROLS = 100;
const MAX_STEPS = 200;
/** Long enough for a panel to slide open. */
const CLICK_MS = 500;

/** A side's lines, as seen from one control. */
interface Lines {
  inside: string[];
  outside: string[];
  clozes: string;
}

export class Explorer {
  /** The text that each control shows, by the control's number. */
  readonly panels = new Map<number, string>();
  private saved?: Uint8Array;
  private readonly first: Snapshot;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly look: () => Snapshot,
    private readonly note: NoteText,
    /** The texts of the controls by which a question is answered. */
    private readonly choices: string[],
    /** The side, with the steps that have been taken. */
    public current: Snapshot,
  ) {
    this.first = current;
  }

  /** Finds a question's hints. What would fill a gap or judge a choice is left alone. */
  exploreQuestion(): void {
    const controls = this.controls();
    const fromNote = controls.map(({ text }) => text).filter((text) => this.note.includes(text));
    if (fromNote.length > 1) this.choices.push(...fromNote);
    for (const control of controls) {
      if (this.choices.includes(control.text)) continue;
      this.undoing(() => {
        const before = linesOf(this.current, control.number);
        const after = linesOf(this.click(control.number), control.number);
        const fillsGap = after.clozes !== before.clozes || isFilledIn(before, after);
        if (!fillsGap) this.addPanel(control.number, gained(after, [before]));
      });
    }
  }

  /** Takes every step of an answer that comes bit by bit, and finds its panels. */
  exploreAnswer(): void {
    const tried = new Set<number>();
    let [listed, controls] = [this.current, this.controls()];
    // A step may bring the control for the next one.
    while (tried.size < MAX_CONTROLS) {
      if (listed !== this.current) [listed, controls] = [this.current, this.controls()];
      const control = controls.find(
        ({ number, text }) => !tried.has(number) && !this.choices.includes(text),
      );
      if (!control) return;
      tried.add(control.number);
      this.undoing(() => this.follow(control.number));
    }
  }

  private follow(number: number): void {
    const before = linesOf(this.current, number);
    const seen = this.first === this.current ? [before] : [linesOf(this.first, number), before];
    const shown: string[][] = [];
    let last = before;
    while (shown.length < MAX_STEPS) {
      const after = linesOf(this.click(number), number);
      const lines = gained(after, seen);
      if (lines.length === 0) break;
      shown.push(lines);
      seen.push((last = after));
    }
    if (shown.length === 0) return;

    // Tabs and slides take some of the note's text away, so they are panels.
    const keepsText = !lost(allOf(before), last).some((line) => this.note.includes(line));
    const isStep =
      last.clozes !== before.clozes ||
      (keepsText && (shown.length > 1 || isFilledIn(before, last)));
    if (!isStep) return this.addPanel(number, shown.flat());

    // The last click showed nothing more, and may have hidden it all again.
    this.sandbox.restore(this.saved as Uint8Array);
    for (let step = 0; step < shown.length; step++) this.press(number);
    this.current = this.look();
    this.saved = undefined;
  }

  private undoing(work: () => void): void {
    this.saved ??= this.sandbox.save();
    try {
      work();
    } finally {
      if (this.saved) this.sandbox.restore(this.saved);
    }
  }

  private press(number: number): void {
    this.sandbox.call('click', number);
    this.sandbox.wait(CLICK_MS);
  }

  private click(number: number): Snapshot {
    this.press(number);
    return this.look();
  }

  private addPanel(number: number, lines: string[]): void {
    const text = lines.join('\n');
    if (text && ![...this.panels.values()].includes(text)) this.panels.set(number, text);
  }

  private controls(): { number: number; text: string }[] {
    const { page, elements, listening } = this.current;
    const texts = new Map<Element, string>();
    page.text({
      rewrite(element, text) {
        const canBeSeen = (): boolean =>
          element.name === 'button' ||
          isCloze(element) ||
          element.children.some(isTag) ||
          !!plain(text);
        const isControl = listening.has(element) || isButton(element);
        if (isControl && foldedBy(element).length === 0 && canBeSeen())
          texts.set(element, plain(text));
        return text;
      },
    });
    return [...elements]
      .filter(([, element]) => texts.has(element))
      .map(([number, element]) => ({ number, text: texts.get(element) ?? '' }))
      .slice(0, MAX_CONTROLS);
  }
}

function linesOf({ page, elements }: Snapshot, number: number): Lines {
  const control = elements.get(number);
  let [inside, clozes] = ['', ''];
  const outside = page.text({
    unfold: true,
    rewrite(element, text) {
      if (isCloze(element)) clozes += plain(text);
      if (element === control && !isButton(element)) inside = plain(text);
      return element === control || isButton(element) ? '' : text;
    },
  });
  return { inside: inside.split('\n'), outside: outside.split('\n'), clozes };
}

const keyOf = (line: string): string => wordsIn(line).join(' ');
const allOf = ({ inside, outside }: Lines): string[] => [...inside, ...outside];

/** The lines that none of the earlier states had. A control's new label does not count beside others. */
function gained(now: Lines, earlier: Lines[]): string[] {
  const known = new Set(['', ...earlier.flatMap(allOf).map(keyOf)]);
  const [outside = [], inside = []] = [now.outside, now.inside].map((lines) =>
    lines.filter((line) => !known.has(keyOf(line))),
  );
  return outside.length > 0 ? outside : inside;
}

/** The lines of which words have gone. */
function lost(lines: string[], after: Lines): string[] {
  const kept = new Set(allOf(after).flatMap(wordsIn));
  return lines.filter((line) => wordsIn(line).some((word) => !kept.has(word)));
}

/** Whether the control was a placeholder, such as `[?]` or "Click me", and now holds the text. */
function isFilledIn(before: Lines, after: Lines): boolean {
  const isAllInside = gained({ ...after, inside: [] }, [before]).length === 0;
  return isAllInside && (!before.inside.some(keyOf) || lost(before.inside, after).length > 0);
}
