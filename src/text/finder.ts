import { invalid, messageOf } from '@/core/failure';
import { sum } from '@/core/lists';
import { withinTime } from '@/core/time-limit';
import type { Match } from './replace';

const TIME_LIMIT_MS = 2000;

interface Request {
  find: string;
  replace: string;
  regex?: boolean;
  matchCase: boolean;
}

/** Searches for a text or a regular expression. An expression may run for two seconds in total. */
export class Finder {
  private readonly pattern: RegExp;
  private spentMs = 0;

  constructor(private readonly request: Request) {
    const { find, regex, matchCase } = request;
    const source = regex ? find : find.normalize('NFC').replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
    this.pattern = compile(source, matchCase ? 'gm' : 'gmi');
  }

  /** How many more matches there would be in any letter case. */
  missedIn(texts: readonly string[]): number {
    if (this.request.regex || !this.request.matchCase) return 0;
    const loose = new RegExp(this.pattern, `${this.pattern.flags}i`);
    const count = (pattern: RegExp): number =>
      sum(texts.map((text) => text.match(pattern)?.length ?? 0));
    return count(loose) - count(this.pattern);
  }

  /** The matches in each text. */
  inAll(texts: readonly string[]): Match[][] {
    const work = (): Match[][] =>
      texts.map((text) =>
        Array.from(text.matchAll(this.pattern), (match) => ({
          index: match.index,
          length: match[0].length,
          replacement: this.replacementFor(match),
        })),
      );
    if (!this.request.regex) return work();

    const started = performance.now();
    const matches = withinTime(TIME_LIMIT_MS - this.spentMs, work);
    this.spentMs += performance.now() - started;
    if (matches) return matches;
    throw invalid(
      'The regular expression was stopped after the limit of 2 seconds.',
      'Avoid a repeat inside a repeat, as in (a+)+, or select fewer notes.',
    );
  }

  /** A group is `$1`, `${1}`, `$<name>` or `\1`, since models write them all. */
  private replacementFor(match: RegExpExecArray): string {
    const { replace, regex } = this.request;
    if (!regex) return replace;
    return replace.replace(
      /\$\$|\$&|[$\\](\d)|\$[{<](\w+)[}>]/g,
      (sign, digit?: string, name?: string) => {
        const key = digit ?? name;
        if (key === undefined) return sign === '$$' ? '$' : match[0];
        const groups: Record<string, string | undefined> = {
          ...Object.fromEntries(match.entries()),
          ...match.groups,
        };
        if (Object.hasOwn(groups, key)) return groups[key] ?? '';
        throw invalid(
          `replace names the group ${key}, which find does not have.`,
          'Write $$ for a dollar sign.',
        );
      },
    );
  }
}

/** The `u` flag gives `\p{L}`, but refuses escapes like `\-` that people write by habit. */
function compile(source: string, flags: string): RegExp {
  try {
    return new RegExp(source, `${flags}u`);
  } catch (error) {
    try {
      if (!/\\[pP]\{/.test(source)) return new RegExp(source, flags);
    } catch {
      // The first error is reported.
    }
    throw invalid(`find is not a JavaScript regular expression: ${messageOf(error)}`);
  }
}
