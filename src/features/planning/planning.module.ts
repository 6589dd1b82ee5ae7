import { Module } from '@nestjs/common';
import { AnkiModule } from '@/anki/anki.module';
import { ExamPlanner } from './exam-planner';
import { WeakestTags } from './weakest-tags';

@Module({
  imports: [AnkiModule],
  providers: [ExamPlanner, WeakestTags],
  exports: [ExamPlanner],
})
export class PlanningModule {}
