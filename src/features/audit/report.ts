import { type Paging, pageOf, unique } from '@/core/lists';
import type { AuditResult, Check } from './audit.schemas';
import type { Finding } from './finding';
import type { MediaReport } from './media-check';

const SAMPLES = 3;
const NOTES_IN_SAMPLE = 10;

/** All that an audit has found. */
export interface Audit {
  notesChecked: number;
  findings: Map<Check, Finding[]>;
  media?: MediaReport;
  /** Why no note was selected. */
  hint?: string;
}

/** The page that was asked for, and then ever shorter ones. All its lists end at `nextOffset`. */
export function* pagesOf(audit: Audit, { limit, offset }: Paging): Generator<AuditResult> {
  for (let size = limit; size > 0; size = Math.floor(size * 0.75))
    yield pageOfAudit(audit, { limit: size, offset });
}

function pageOfAudit({ notesChecked, findings, media, hint }: Audit, paging: Paging): AuditResult {
  const checks = [...findings].map(([check, all]) => {
    const noteIds = unique(all.flatMap(({ noteIds }) => noteIds));
    const page = new Set(pageOf(noteIds, paging).page);
    const listed = all.filter(({ noteIds }) => noteIds.some((id) => page.has(id)));
    const cardIds = unique(listed.flatMap(({ cardIds }) => cardIds ?? []));
    const samples = listed
      .slice(0, findings.size > 1 ? SAMPLES : undefined)
      .map(({ noteIds, problem }) => ({ noteIds: noteIds.slice(0, NOTES_IN_SAMPLE), problem }));
    const found = {
      count: noteIds.length,
      noteIds: [...page],
      ...(cardIds.length > 0 && { cardIds }),
      samples,
    };
    return [check, found] as const;
  });
  const lengths = [
    ...checks.map(([, { count }]) => count),
    media?.missing.length,
    media?.unused.length,
  ];
  const nextOffset = paging.offset + paging.limit;
  const hasMore = lengths.some((length = 0) => length > nextOffset);
  const hints = [
    hint,
    findings.get('emptyCards')?.length &&
      "A note with an empty card may have good ones too: mend it, suspend the cardIds, or use Anki's Tools > Empty Cards.",
    media?.unused.length && 'unusedMedia is of the whole collection.',
    hasMore &&
      'For the rest, call again with offset set to nextOffset. Once notes are mended the lists are shorter, so begin again at 0.',
  ];
  return {
    notesChecked,
    checks: Object.fromEntries(checks),
    ...(media && {
      missingMedia: pageOf(media.missing, paging).page,
      missingMediaCount: media.missing.length,
      unusedMedia: pageOf(media.unused, paging).page,
      unusedMediaCount: media.unused.length,
    }),
    hasMore,
    nextOffset: hasMore ? nextOffset : undefined,
    hint: hints.filter(Boolean).join(' ') || undefined,
  };
}
