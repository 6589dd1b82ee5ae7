import type { TestAnki } from '../support/anki';
import { connect, type TestClient } from '../support/client';
import { Desktop } from './desktop';

const SHOWN = '[mw.reviewer.card.id, mw.reviewer.state, col.decks.current()["name"]]';

/** What AnkiConnect does for these actions. It tells no window of a change unless it calls `mw.reset`. */
const AS_ANKICONNECT: Record<string, (params: any) => string> = {
  answerCards: ({ answers: [{ cardId, ease }] }) => `
card = col.get_card(${cardId})
card.start_timer()
try: col.sched.answerCard(card, ${ease})
except Exception: col.sched.answerCard(card, ${ease})`,
  setDueDate: ({ cards, days }) => `col.sched.set_due_date(${JSON.stringify(cards)}, "${days}")`,
  replaceTags: () => 'mw.reset()',
  removeTags: () => 'mw.reset()',
};

// It runs on the real AnkiConnect if ANKI_TEST_ADDON names its folder.
describe("a write over AnkiConnect beside Anki's reviewer", () => {
  let desktop: Desktop;
  let anki: TestAnki;
  let client: TestClient;
  beforeAll(async () => {
    desktop = await Desktop.start();
    anki = desktop.anki;
    const url = desktop.real.ankiConnectUrl ?? (await desktop.imitating(AS_ANKICONNECT));
    client = await connect({ ANKI_CONNECT_URL: url });
  });
  afterEach(() => desktop.reset());

  async function userAnswers(cardId: number) {
    await desktop.moveOn('mw.reviewer._showAnswer(); mw.reviewer._answerCard(4)');
    await desktop.shows(() => anki.ratings(cardId), [4]);
    await desktop.shows('mw._background_op_count', 0);
  }

  it.each(['Course::Spanish', 'Course::Spanish::Verbs'])(
    'moves the review of %s on from the rated card',
    async (deck) => {
      const [first, second] = await anki.addAll('Course::Spanish::Verbs', ['ser', 'ir', 'dar']);
      await anki.add('Course::Spanish::Words', 'gato');
      await anki.add('Course::Welsh', 'cath');
      await desktop.review(deck);
      await desktop.mainPageShows('ser');

      await client.call('rate_card', { card_id: first!.cardId, rating: 4 });

      expect(await desktop.see(SHOWN)).toEqual([second!.cardId, 'question', deck]);
      await desktop.mainPageShows('ir');
      await userAnswers(second!.cardId);
    },
  );

  it('moves on when the user comes back from another window', async () => {
    const [first, second] = await anki.addAll('Deck', ['uno', 'dos']);
    await desktop.review('Deck');
    await desktop.mainPageShows('uno');
    await desktop.run('mw.other = aqt.qt.QLineEdit(); mw.other.show(); mw.other.activateWindow()');
    await desktop.shows('aqt.utils.current_window() == mw', false);

    await client.call('rate_card', { card_id: first!.cardId, rating: 4 });
    await desktop.run('mw.other.close(); mw.activateWindow(); mw.web.setFocus()');

    await desktop.mainPageShows('dos');
    await userAnswers(second!.cardId);
  });

  it('moves on from a card that is given another due date', async () => {
    const [first, second] = await anki.addAll('Deck', ['uno', 'dos']);
    await desktop.review('Deck');
    await desktop.mainPageShows('uno');

    await client.call('setDueDate', { cards: [first!.cardId], days: '5' });

    await desktop.mainPageShows('dos');
    await userAnswers(second!.cardId);
  });

  it('moves on from a sibling that the rating buries', async () => {
    const { cards } = await anki.add('Deck', 'uno', 'Basic (and reversed card)');
    await anki.do('changeDeck', { cards: [cards[1]], deck: 'Other' });
    const next = await anki.add('Deck', 'dos');
    await anki.configure('Other', (preset) => (preset.new.bury = true));
    await desktop.review('Deck');
    await desktop.mainPageShows('uno');

    await client.call('rate_card', { card_id: cards[1], rating: 4 });

    expect(await desktop.see(SHOWN)).toEqual([next.cardId, 'question', 'Deck']);
  });

  it('ends the review after its last card', async () => {
    const { cardId } = await anki.add('Deck', 'uno');
    await desktop.review('Deck');
    await desktop.mainPageShows('uno');

    await client.call('rate_card', { card_id: cardId, rating: 4 });

    await desktop.mainPageShows('Congratulations');
  });

  it('leaves the review of another card as it is', async () => {
    const [first, , third] = await anki.addAll('Deck', ['uno', 'dos', 'tres']);
    await desktop.review('Deck');
    await desktop.moveOn('mw.reviewer._showAnswer()');

    await client.call('rate_card', { card_id: third!.cardId, rating: 4, next: true });

    expect(await desktop.see(SHOWN)).toEqual([first!.cardId, 'answer', 'Deck']);
    await userAnswers(first!.cardId);
  });

  it('can be undone in Browse, as the review view says', async () => {
    const [first] = await anki.addAll('Deck', ['uno', 'dos']);
    await client.call('reviewInChat');
    await client.call('rate_card', { card_id: first!.cardId, rating: 4, next: true });
    await client.call('viewCard');

    await desktop.moveOn('mw.onBrowse()');
    expect(await desktop.see('Browser.form.actionUndo.text()')).toContain('Answer Card');
    await desktop.run('Browser.form.actionUndo.trigger()');

    await desktop.shows(() => anki.ratings(first!.cardId), []);
  });
});
