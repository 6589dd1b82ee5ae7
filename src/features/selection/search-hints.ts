import { decksNamedIn } from '@/text/search';
import type { DeckPort } from '@/anki/ports/decks';

/** Why a search may have found nothing, when Anki itself saw no error in it. */
export async function explainNoMatch(query: string, decks: DeckPort): Promise<string | undefined> {
  if (/(^|[\s("])(sort|order):/i.test(query)) {
    return "Anki's search has no sort: term. Leave it out, and use the sort argument.";
  }
  const named = decksNamedIn(query);
  if (named.length === 0) return undefined;
  const tree = await decks.tree();
  const unknown = named.find((name) => !tree.find(name));
  return unknown && tree.notFound(unknown).explanation;
}
