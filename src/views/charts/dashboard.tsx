import type { VNode } from 'preact';
import type { PastYear } from '@/features/stats/study-history';
import type { Report } from '@/features/stats/study-report';
import { Notice, Shares } from '../shared/parts';
import { counted, deckLabel, percent } from '../shared/words';
import { Chart } from './chart';
import { Figures } from './figures';
import { Hardest } from './hardest';
import { calendar, dayBars, dayLabel, retentionLine } from './plots';

const YEAR_DAYS = 365;

const total = (items: { count: number }[]): number =>
  items.reduce((sum, { count }) => sum + count, 0);

export function Dashboard({ report, history }: { report: Report; history: PastYear }): VNode {
  const { forecast, backlog, trueRetention } = report;
  const { weeks, states } = history;
  const days = history.days.slice(-YEAR_DAYS);
  const period = counted(forecast.length, 'day');
  const cards = Object.values(states).reduce((sum, count) => sum + count);
  const studied = days.filter(({ count }) => count > 0);
  const ages = (['young', 'mature'] as const).flatMap((age) =>
    trueRetention[age] === null ? [] : `${percent(trueRetention[age])} ${age}`,
  );
  if (cards === 0) {
    return (
      <Notice icon="chart" title="No cards yet">
        <p>Add some cards and study them, and your progress will show here.</p>
      </Notice>
    );
  }
  return (
    <>
      <header>
        <h1>{history.deck ? deckLabel(history.deck) : 'All decks'}</h1>
        <small>{dayLabel(report.today.date)}</small>
      </header>
      <Today {...report} />
      <Chart
        title="Review calendar"
        summary={`${counted(total(days), 'review')} on ${counted(studied.length, 'day')} in the past year`}
        empty="No reviews in the past year."
        plot={(width) => calendar(history.days, width)}
        columns={['Day', 'Reviews']}
        rows={studied.map(({ date, count }) => [dayLabel(date), count]).reverse()}
      />
      <div class="pair">
        <Chart
          title="Forecast"
          summary={`${total(forecast).toLocaleString('en')} due in the next ${period}, ${backlog.toLocaleString('en')} overdue`}
          empty="No reviews are coming up."
          plot={(width) => dayBars(forecast, width, (count) => `${counted(count, 'card')} due`)}
          columns={['Day', 'Cards due']}
          rows={forecast.flatMap(({ date, count }) => (count ? [[dayLabel(date), count]] : []))}
        />
        <Chart
          title="Retention by week"
          summary={`Past ${period}: ${ages.join(', ') || 'no reviews'}`}
          empty="It shows once cards come back after a day or more."
          plot={(width) => retentionLine(weeks, width)}
          columns={['Week to', 'Retention']}
          rows={weeks.map(({ date, retention }) => [dayLabel(date), percent(retention)]).reverse()}
        />
      </div>
      <section>
        <header>
          <h2>Cards by state</h2>
          <small>{counted(cards, 'card')}</small>
        </header>
        <Shares
          parts={[
            ['New', states.new],
            ['Learning', states.learning],
            ['Review', states.review],
            ['Suspended', states.suspended],
            ['Buried', states.buried],
          ]}
        />
      </section>
      <Hardest cards={report.hardest} />
    </>
  );
}

function Today({ today, streak, trueRetention, forecast }: Report): VNode {
  const { remaining } = today;
  const left = remaining.new + remaining.learning + remaining.review;
  const minutes = Math.round(today.minutes);
  return (
    <Figures
      figures={[
        ['Reviews today', today.reviews.toLocaleString('en'), minutes > 0 && `in ${minutes} min`],
        ['Left today', left.toLocaleString('en'), `with ${remaining.new} new`],
        ['Streak', streak.toLocaleString('en'), streak === 1 ? 'day' : 'days'],
        [`${forecast.length}-day retention`, percent(trueRetention.overall)],
      ]}
    />
  );
}
