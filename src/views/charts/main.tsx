import { render, type VNode } from 'preact';
import type { Plan, PlanChart } from '@/features/planning/plan.schemas';
import type { PastYear } from '@/features/stats/study-history';
import type { Report } from '@/features/stats/study-report';
import { call, dataOf, fetchBoth, fetchData, open, type Opening } from '../shared/host';
import { Failed, Loading } from '../shared/parts';
import { messageOf } from '../shared/refusal';
import styles from './charts.css';
import { Dashboard } from './dashboard';
import { ExamPlan } from './exam-plan';

const LOADING = <Loading>Reading your reviews…</Loading>;

function draw(screen: VNode): void {
  render(screen, document.querySelector('main') as HTMLElement);
}

async function dashboard({ input, deck, result }: Opening): Promise<VNode> {
  const history = await fetchData<PastYear>('viewCharts', { deck });
  const given = result && !result.isError && dataOf<Report>(result);
  // A host replays the opening result when an old chat is opened.
  const today = history.days.at(-1);
  const isCurrent =
    given && given.today.date === today?.date && given.today.reviews === today.count;
  const report = isCurrent ? given : await call<Report>('studyReport', input);
  return <Dashboard report={report} history={history} />;
}

/** An old chat shows the plan that was talked about there, with the day that it was made. */
async function examPlan({ input, deck, result }: Opening): Promise<VNode> {
  const [plan, { days }] = await fetchBoth<Plan, PlanChart>('planExam', input, result);
  return <ExamPlan deck={deck} plan={plan} days={days} />;
}

async function load(opening: Opening): Promise<void> {
  const { input, deck } = opening;
  // Not every host says which tool opened the view, and only `planExam` takes a date.
  const isPlan = Object.keys(input).some((name) => /date/i.test(name));
  draw(LOADING);
  try {
    draw(await (isPlan ? examPlan : dashboard)(opening));
  } catch (error) {
    draw(<Failed reason={messageOf(error)} retry={() => void load({ input, deck })} />);
  }
}

draw(LOADING);
void open(styles).then(load);
