import type { Element } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import { NoteText } from '@/text/card-controls';
import { backOf, frontOf, type Screen, type Side, type Source } from '@/text/card-sides';
import { bodyClassOf } from '@/text/rendered-card';
import { Explorer } from './explorer';
import { pageServices } from './page-services';
import { LimitPassed, type Sandbox } from './sandbox';
import { reviewerHtml, type SideName, Snapshot } from './snapshot';

/** A question is read this long after it appears: later, a script may give the answer. */
const QUESTION_MS = 600;
/** An answer is read this much later still. What has counted on meanwhile is a clock. */
const LATER_MS = 3000;
const CLOCK = /^\D{0,20}\d[\d\s:.,hms]*\D{0,15}$/;

export interface Run {
  seed: number;
  now: number;
  withAnswer: boolean;
}

/** What became of one side. Without `side`, its scripts were stopped. */
export interface Outcome {
  side?: Side;
  html?: string;
  /** Completes "The card's script …". */
  problem?: string;
}

/** Shows a card's question in the sandbox, and then its answer, as Anki does on one page. */
export function runCard(
  sandbox: Sandbox,
  source: Required<Source>,
  { seed, now, withAnswer }: Run,
): Partial<Record<SideName, Outcome>> {
  const problems: string[] = [];
  const choices: string[] = [];
  const note = new NoteText(source.card.fields);
  sandbox.reset(pageServices(source.load, (problem) => problems.push(problem)));

  function show(side: SideName): Outcome & { screen: Screen } {
    const look = (): Snapshot => new Snapshot(sandbox.call('snapshot'), source, side);
    problems.length = 0;
    sandbox.startTiming();
    if (side === 'question') sandbox.call('setClock', now);
    sandbox.call('show', reviewerHtml(source.card, side), bodyClassOf(source.card), seed);
    sandbox.wait(QUESTION_MS);
    const early = look();
    const reported = problems.length;
    let late = early;
    if (sandbox.call('hasTimers')) {
      const saved = side === 'question' && sandbox.save();
      sandbox.wait(LATER_MS);
      late = look();
      if (saved) sandbox.restore(saved);
    }

    // What goes wrong after a question was read does not change its text.
    let [problem] = side === 'question' ? problems.slice(0, reported) : problems;

    const explorer = new Explorer(sandbox, look, note, choices, side === 'question' ? early : late);
    sandbox.startTiming();
    try {
      if (side === 'question') explorer.exploreQuestion();
      else explorer.exploreAnswer();
    } catch (error) {
      if (!(error instanceof LimitPassed)) throw error;
      problem ??= `${error.message} when its buttons were tried`;
    }

    const { current, panels } = explorer;
    const elementOf = (number: number): Element[] => [current.elements.get(number) ?? []].flat();
    const opened = [...panels].flatMap(([number, text]) =>
      elementOf(number).map((element) => [element, text] as const),
    );
    const clocks = new Set(clocksIn(early, late).flatMap(elementOf));
    const screen = { page: current.page, opened: new Map(opened), clocks };
    return { screen, problem, html: current.html() };
  }

  const outcomes: Partial<Record<SideName, Outcome>> = {};
  try {
    const { screen: asked, ...question } = show('question');
    outcomes.question = { ...question, side: frontOf(source, asked) };
    if (!withAnswer) return outcomes;
    const { screen, ...answer } = show('answer');
    return { ...outcomes, answer: { ...answer, side: backOf(source, asked, screen) } };
  } catch (error) {
    const problem = error instanceof LimitPassed ? error.message : 'crashed';
    return { question: { problem }, answer: { problem }, ...outcomes };
  }
}

/** The numbers of the innermost elements that hold a time which has changed. */
function clocksIn(early: Snapshot, late: Snapshot): number[] {
  if (early === late) return [];
  const clocks = [...early.elements].filter(([number, element]) => {
    const [before = '', after = ''] = [element, late.elements.get(number) ?? []].map((node) =>
      DomUtils.textContent(node).trim(),
    );
    const isTime = CLOCK.test(before) && CLOCK.test(after) && before !== after;
    return isTime && before.replace(/\d/g, '') === after.replace(/\d/g, '');
  });
  const around = new Set<unknown>();
  for (const [, element] of clocks)
    for (let parent = element.parent; parent; parent = parent.parent) around.add(parent);
  return clocks.filter(([, element]) => !around.has(element)).map(([number]) => number);
}
