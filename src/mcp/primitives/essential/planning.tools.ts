import { McpController } from '@rekog/mcp-nest';
import { ExamPlanner } from '@/features/planning/exam-planner';
import { planExamInput, planExamOutput } from '@/features/planning/plan.schemas';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';

const planExam = declareTool({
  name: 'planExam',
  description:
    'Forecast recall (0 to 1) on an exam date, the daily cards and minutes until then, and what holds it back. Changes nothing: run its steps. Call again to compare plans.',
  toolset: 'stats',
  core: true,
  view: 'charts',
  effect: 'read',
  input: planExamInput,
  output: planExamOutput,
});

@McpController()
export class PlanningTools {
  constructor(private readonly planner: ExamPlanner) {}

  @AnkiTool(planExam)
  plan(input: Input<typeof planExam>): Output<typeof planExam> {
    return this.planner.plan(input);
  }
}
