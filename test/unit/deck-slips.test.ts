import { DeckTree, lineageOf } from '@/anki/ports/deck-tree';
import { looksLikeSlip } from '@/features/decks/deck-slips';

const treeWith = (name: string) =>
  new DeckTree(Object.fromEntries(lineageOf(name).map((level, id) => [level, id])));

it.each([
  ['Spanish', '🇪🇸 Spanish'],
  ['Music', '❤️ Music'],
  ['Биология', 'Биолгия'],
  ['Lecture 03', 'Lecture 3'],
  ['Anatomy II', 'Antomy II'],
  ["Parkinson's", 'Parkinsons'],
  ['语言::日本語', '日本語'],
  ['Flags::🇪🇸', '🇪🇸'],
])('beside the deck %s, %s is a slip', (existing, name) => {
  expect(looksLikeSlip(name, treeWith(existing))).toBe(true);
});

it.each([
  ['🇪🇸', '🇫🇷'],
  ['Languages::🇪🇸', 'Languages::🇫🇷'],
  ['Languages', 'Languages::🇫🇷'],
  ['C++', 'C#'],
  ['Anatomy I', 'Anatomy II'],
  ['Hepatitis B', 'Hepatitis C'],
  ['Unit 1.12', 'Unit 11.2'],
  ['الدرس ٣', 'الدرس ٤'],
  ['有机化学', '无机化学'],
  ['한국어', '한국사'],
  ['かき', 'かぎ'],
  ['कम', 'काम'],
])('beside the deck %s, %s is another deck', (existing, name) => {
  expect(looksLikeSlip(name, treeWith(existing))).toBe(false);
});
