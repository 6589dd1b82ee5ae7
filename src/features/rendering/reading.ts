import { currentJob } from '@/core/job';
import { unique } from '@/core/lists';
import type { CardAudio } from '@/text/card-audio';
import {
  backOf,
  frontOf,
  type Screen,
  type Side,
  type Source,
  stillScreen,
} from '@/text/card-sides';
import { abbreviate } from '@/text/clip';
import { withGaps } from '@/text/render-template';
import { bodyClassOf } from '@/text/rendered-card';
import type { Outcome, Run } from './scripted-sides';

/** Starts the text of a side, so that it reaches the model wherever the text does. */
const FAILED = '[script failed: this side may lack parts, or show what Anki hides]';
const PROBLEM_LENGTH = 200;

export interface ReadSide extends Side {
  /** Why its script failed, if it did. */
  problem?: string;
}

export interface Question {
  front: ReadSide;
  audio: CardAudio;
  /** The scripts and style sheets of the media folder that the card loads. */
  files: ReadonlyMap<string, string>;
  /** Of the card's random numbers. */
  seed: number;
}

export interface Reading extends Question {
  back: ReadSide;
  /** Each side as its scripts left it. It is untrusted HTML, with Anki's tags in it. */
  pages?: { question: string; answer: string; bodyClass: string };
}

export type Outcomes = Partial<Record<'question' | 'answer', Outcome>>;

/** The sides that the scripts made. Where there are none, the card is read without scripts. */
export function sidesOf(
  source: Source,
  { question, answer }: Outcomes,
  { withAnswer }: Run,
): Pick<Reading, 'front'> & Partial<Pick<Reading, 'back' | 'pages'>> {
  let still: Screen | undefined;
  const asked = (): Screen => (still ??= stillScreen(source, 'question'));
  const front = announced(question?.side ?? frontOf(source, asked()), question);
  // The script may have been meant to turn cloze syntax into gaps.
  if (front.problem) front.text = withGaps(front.text, source.card.ord + 1);
  if (!withAnswer) return { front };

  const back = answer?.side ?? backOf(source, asked(), stillScreen(source, 'answer'));
  const pages =
    question?.html !== undefined && answer?.html !== undefined
      ? { question: question.html, answer: answer.html, bodyClass: bodyClassOf(source.card) }
      : undefined;
  return { front, back: announced(back, answer), pages };
}

function announced(side: Side, { problem }: Outcome = {}): ReadSide {
  return problem ? { ...side, text: `${FAILED}\n${side.text}`.trim(), problem } : side;
}

/** Without the back, a problem is told only up to its colon: the details could quote the answer. */
export function warnOfProblems(front: ReadSide, back?: ReadSide): void {
  const problems = unique([front.problem, back?.problem].flatMap((problem) => problem ?? []));
  for (const problem of problems) {
    const cause = back ? abbreviate(problem, PROBLEM_LENGTH) : problem.replace(/:.*/s, '');
    currentJob().warn(
      `A card's script ${cause}. Text that is marked [script failed] may lack parts or give the answer away. notesInfo has the note's fields.`,
    );
  }
}
