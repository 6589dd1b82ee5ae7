import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { RenderingModule } from '@/features/rendering/rendering.module';
import { SelectionModule } from '@/features/selection/selection.module';
import { CardEditing } from './card-editing';
import { CardSearch } from './card-search';
import { flagChange } from './flag.change';
import { moveChange } from './move.change';
import { QueueOrder } from './queue-order';
import { reschedulingChange, scheduleChange } from './schedule.change';
import { Scheduling } from './scheduling';
import { burialChange, suspensionChange } from './set-aside.change';

export const CARDS_KINDS = {
  flag: flagChange,
  suspension: suspensionChange,
  burial: burialChange,
  move: moveChange,
  schedule: scheduleChange,
  rescheduling: reschedulingChange,
};

const SERVICES = [CardSearch, CardEditing, Scheduling, QueueOrder];

@Module({
  imports: [ChangesModule, SelectionModule, RenderingModule],
  providers: SERVICES,
  exports: SERVICES,
})
export class CardsModule {}
