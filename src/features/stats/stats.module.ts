import { Module } from '@nestjs/common';
import { AnkiModule } from '@/anki/anki.module';
import { CardsModule } from '@/features/cards/cards.module';
import { CardStats } from './card-stats';
import { ReviewStats } from './review-stats';
import { StudyHistory } from './study-history';
import { StudyReport } from './study-report';

const SERVICES = [CardStats, ReviewStats, StudyReport, StudyHistory];

@Module({
  imports: [AnkiModule, CardsModule],
  providers: SERVICES,
  exports: SERVICES,
})
export class StatsModule {}
