/** Cards that wait their turn. A backlog is passed on each simulated day, so a full deck's cards are not looked at. */
export class Line<Card extends { home: object }> {
  private readonly cards: Card[] = [];
  private readonly homes: Card['home'][] = [];

  add(cards: Card[]): void {
    for (const card of cards) {
      this.cards.push(card);
      this.homes.push(card.home);
    }
  }

  /** Offers the cards in order. After `full`, the other cards of that home wait too. */
  serve(offer: (card: Card) => 'done' | 'later' | 'full'): void {
    const { cards, homes } = this;
    const full = new Set<object>();
    let kept = 0;
    for (let at = 0; at < cards.length; at++) {
      const [card, home] = [cards[at] as Card, homes[at] as Card['home']];
      const outcome = full.has(home) ? 'later' : offer(card);
      if (outcome === 'full') full.add(home);
      if (outcome === 'done') continue;
      cards[kept] = card;
      homes[kept++] = home;
    }
    cards.length = homes.length = kept;
  }
}
