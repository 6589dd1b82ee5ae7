import type { VNode } from 'preact';
import type { Limit, Plan, PlanDay } from '@/features/planning/plan.schemas';
import { counted, deckLabel, percent } from '../shared/words';
import { Chart } from './chart';
import { Figures } from './figures';
import { dayBars, dayLabel, recallLines } from './plots';

interface Props {
  deck?: string;
  plan: Plan & { warnings?: string[] };
  /** From the day of planning to the exam. */
  days: PlanDay[];
}

const LIMITS: Record<Limit['limit'], string> = {
  newPerDay: 'New cards',
  reviewsPerDay: 'Reviews',
  minutesPerDay: 'Time',
  backlog: 'Backlog',
  suspended: 'Suspended',
};

const rounded = (value: number): string => Math.round(value).toLocaleString('en');
const minutesLabel = (minutes: number): string =>
  `${minutes > 0 && minutes < 1 ? '<1' : rounded(minutes)} min`;

export function ExamPlan({ deck, plan, days }: Props): VNode {
  const { recall, total, studyDays } = plan;
  const studied = days.filter((day) => day.new + day.reviews + day.minutes > 0);
  const bars = days.slice(0, -1).map(({ date, minutes }) => ({ date, count: minutes }));
  const longest = Math.max(...days.map(({ minutes }) => minutes));
  return (
    <>
      <header>
        <h1>Exam on {dayLabel(plan.date)}</h1>
        <small>
          {deck && `${deckLabel(deck)}, `}
          {counted(plan.cards, 'card')}, planned on {dayLabel(days[0]?.date ?? plan.date)}
        </small>
      </header>
      <Figures
        figures={[
          ['Recall on the day', percent(recall.onTheDay), `${percent(recall.now)} now`],
          ['With no more study', percent(recall.ifStopped)],
          [
            'Average day',
            minutesLabel(total.minutes / Math.max(studyDays, 1)),
            counted(studyDays, 'day'),
          ],
          ['Unseen on the day', rounded(plan.unseenOnTheDay), `${rounded(plan.unseen)} now`],
        ]}
      />
      {plan.warnings?.map((warning) => (
        <small>{warning}</small>
      ))}
      <div class="pair">
        <Chart
          title="Expected recall"
          summary={`${percent(recall.onTheDay)} with the plan, ${percent(recall.ifStopped)} without study`}
          empty="There are no cards to plan for."
          plot={(width) => recallLines(days, width)}
          legend={[
            ['With the plan', 'good'],
            ['Without study', 'hard'],
          ]}
          columns={['Day', 'Without study', 'With the plan']}
          rows={days.map((day) => [
            dayLabel(day.date),
            percent(day.recallIfStopped),
            percent(day.recall),
          ])}
        />
        <Chart
          title="Minutes a day"
          summary={`${minutesLabel(total.minutes)} in all, ${minutesLabel(longest)} at most`}
          empty="The plan has no study before the exam."
          plot={(width) => dayBars(bars, width, minutesLabel)}
          columns={['Day', 'New', 'Reviews', 'Time']}
          rows={studied.map((day) => [
            dayLabel(day.date),
            rounded(day.new),
            rounded(day.reviews),
            minutesLabel(day.minutes),
          ])}
        />
      </div>
      {plan.limitedBy.length > 0 && (
        <section>
          <h2>What holds the plan back</h2>
          {plan.limitedBy.map(({ limit, deck, detail }) => (
            <p>
              <b>
                {LIMITS[limit]}
                {deck && ` in ${deckLabel(deck)}`}.
              </b>{' '}
              {detail}
            </p>
          ))}
        </section>
      )}
      {plan.weakest.length > 0 && (
        <section>
          <h2>Weakest topics: recall with no more study</h2>
          <table class="topics">
            <tr>
              <th scope="col">Tag</th>
              <th scope="col">Now</th>
              <th scope="col">On the day</th>
            </tr>
            {plan.weakest.map(({ tag, cards, unseen, recall, recallIfStopped }) => (
              <tr>
                <td>
                  {deckLabel(tag)}
                  <small>
                    {counted(cards, 'card')}
                    {unseen > 0 && `, ${rounded(unseen)} unseen`}
                  </small>
                </td>
                <td>{percent(recall)}</td>
                <td>{percent(recallIfStopped)}</td>
              </tr>
            ))}
          </table>
        </section>
      )}
    </>
  );
}
