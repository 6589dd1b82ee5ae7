import { render, type VNode } from 'preact';
import type { PastYear } from '@/collection/stats/study-history';
import type { Report } from '@/collection/stats/study-report';
import { call, dataOf, fetchData, open, type Opening } from '../shared/host';
import { Failed, Loading } from '../shared/parts';
import { messageOf } from '../shared/refusal';
import styles from './charts.css';
import { Dashboard } from './dashboard';

const LOADING = <Loading>Reading your reviews…</Loading>;

function draw(screen: VNode): void {
  render(screen, document.querySelector('main') as HTMLElement);
}

async function load(opening: Opening): Promise<void> {
  const { input, deck } = opening;
  draw(LOADING);
  try {
    const history = await fetchData<PastYear>('viewCharts', { deck });
    const { result } = opening;
    const given = result && !result.isError && dataOf<Report>(result);
    // A host replays the opening result when an old chat is opened.
    const today = history.days.at(-1);
    const isCurrent =
      given && given.today.date === today?.date && given.today.reviews === today.count;
    const report = isCurrent ? given : await call<Report>('studyReport', input);
    draw(<Dashboard report={report} history={history} />);
  } catch (error) {
    draw(<Failed reason={messageOf(error)} retry={() => void load({ input, deck })} />);
  }
}

draw(LOADING);
void open(styles).then(load);
