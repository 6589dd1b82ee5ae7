import { Module } from '@nestjs/common';
import { FeaturesModule } from '@/features/features.module';
import { AuditTools } from './audit.tools';
import { CardTemplateTools } from './card-template.tools';
import { CardTools } from './card.tools';
import { Completions } from './completions';
import { DeckEditingTools } from './deck-editing.tools';
import { DeckOptionsTools } from './deck-options.tools';
import { DeckTools } from './deck.tools';
import { DocumentTools } from './document.tools';
import { FieldTools } from './field.tools';
import { HistoryTools } from './history.tools';
import { MatchingTools } from './matching.tools';
import { MediaTools } from './media.tools';
import { MergingTools } from './merging.tools';
import { NoteAddingTools } from './note-adding.tools';
import { NoteEditingTools } from './note-editing.tools';
import { NoteTypeEditingTools } from './note-type-editing.tools';
import { NoteTypeTools } from './note-type.tools';
import { NoteTools } from './note.tools';
import { OcclusionTools } from './occlusion.tools';
import { PlanningTools } from './planning.tools';
import { Prompts } from './prompts';
import { SchedulingTools } from './scheduling.tools';
import { StatsTools } from './stats.tools';
import { StudyTools } from './study.tools';
import { SyncTools } from './sync.tools';
import { SystemTools } from './system.tools';
import { TagTools } from './tag.tools';
import { TransferTools } from './transfer.tools';
import { ViewTools } from './view.tools';

/** In the order that their tools are listed. */
export const ESSENTIAL_CONTROLLERS = [
  ...[StudyTools, ViewTools, SyncTools],
  ...[NoteAddingTools, NoteTools, NoteEditingTools, TransferTools],
  ...[MatchingTools, DocumentTools, OcclusionTools, AuditTools, MergingTools],
  ...[CardTools, SchedulingTools],
  ...[DeckTools, DeckEditingTools, DeckOptionsTools],
  ...[TagTools, MediaTools],
  ...[NoteTypeTools, NoteTypeEditingTools, FieldTools, CardTemplateTools],
  ...[StatsTools, PlanningTools, HistoryTools, SystemTools],
];

@Module({
  imports: [FeaturesModule],
  controllers: [...ESSENTIAL_CONTROLLERS, Prompts],
  providers: [Completions],
})
export class EssentialModule {}
