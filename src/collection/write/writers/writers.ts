import { Injectable, type Type } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import type { ActionName } from '@/anki/actions';
import { Capabilities } from '@/anki/capabilities';
import { BrowserEditor } from '../browser-editor';
import { type Change, type ChangeOf, type Kind, runsOf } from '../change';
import type { Guard } from '../guards/guard';
import { GUARD_BY_KIND, GUARDS } from '../guards/guards';
import type { Writer } from '../writer';
import {
  BurialWriter,
  EngineBurialWriter,
  EngineFlagWriter,
  FlagWriter,
  MoveWriter,
  SuspensionWriter,
} from './card-writers';
import {
  DeckNameWriter,
  DeckRemovalWriter,
  DeckWriter,
  FilterWriter,
  OptionsWriter,
  PresetWriter,
} from './deck-writers';
import { BulkFieldsWriter, FieldsWriter } from './fields-writer';
import { GuidAdditionWriter } from './guid-addition-writer';
import { MediaWriter } from './media-writer';
import { BulkAdditionWriter, NoteAdditionWriter } from './note-addition-writer';
import { FieldListWriter, LookWriter, NoteTypeCreationWriter } from './note-type-writers';
import { PackageWriter } from './package-writers';
import { EngineRatingWriter, RatingRemovalWriter, RatingWriter } from './rating-writer';
import { CardRemovalWriter, NoteRemovalWriter } from './removal-writers';
import { EngineRestorationWriter, RestorationWriter } from './restoration-writers';
import { Revival } from './revival';
import { EngineScheduleWriter, ReschedulingWriter, ScheduleWriter } from './schedule-writers';
import { SyncWriter } from './sync-writer';
import { TagsWriter } from './tags-writer';
import { TypeChangeWriter } from './type-change-writer';
import { UnusedTagsWriter } from './unused-tags-writer';

const BY_KIND = {
  noteAddition: NoteAdditionWriter,
  noteRemoval: NoteRemovalWriter,
  cardRemoval: CardRemovalWriter,
  restoration: RestorationWriter,
  fields: FieldsWriter,
  tags: TagsWriter,
  unusedTags: UnusedTagsWriter,
  typeChange: TypeChangeWriter,
  package: PackageWriter,
  rating: RatingWriter,
  ratingRemoval: RatingRemovalWriter,
  suspension: SuspensionWriter,
  burial: BurialWriter,
  flag: FlagWriter,
  move: MoveWriter,
  rescheduling: ReschedulingWriter,
  schedule: ScheduleWriter,
  deck: DeckWriter,
  deckRemoval: DeckRemovalWriter,
  deckName: DeckNameWriter,
  filter: FilterWriter,
  preset: PresetWriter,
  options: OptionsWriter,
  noteType: NoteTypeCreationWriter,
  look: LookWriter,
  fieldList: FieldListWriter,
  media: MediaWriter,
  sync: SyncWriter,
} satisfies { [K in Kind]: Type<Writer<ChangeOf<K>>> };

/** Better ways, and the call that each needs. */
const PREFERRED: { [K in Kind]?: [ActionName, Type<Writer<ChangeOf<K>>>] } = {
  noteAddition: ['engine.addNotes', BulkAdditionWriter],
  fields: ['engine.updateNotes', BulkFieldsWriter],
  rating: ['engine.answerCard', EngineRatingWriter],
  burial: ['engine.buryCards', EngineBurialWriter],
  flag: ['engine.updateCards', EngineFlagWriter],
  schedule: ['engine.updateCards', EngineScheduleWriter],
  restoration: ['engine.restoreNotes', EngineRestorationWriter],
};

export interface Step {
  writer: Writer<Change>;
  guard?: Guard<Change>;
  changes: Change[];
}

@Injectable()
export class Writers {
  constructor(
    private readonly module: ModuleRef,
    private readonly capabilities: Capabilities,
  ) {}

  /** Cuts a plan into runs of changes that one writer takes. */
  stepsOf(all: readonly Change[]): Promise<Step[]> {
    return Promise.all(
      runsOf(all).map(async ({ kind, changes }) => {
        const type = await this.writerFor(kind, changes);
        const writer = this.module.get<Writer<Change>>(type);
        const guard = writer.isConditional ? null : GUARD_BY_KIND[kind];
        return {
          writer,
          guard: guard ? this.module.get<Guard<Change>>(guard) : undefined,
          changes,
        };
      }),
    );
  }

  private async writerFor(kind: Kind, changes: Change[]): Promise<Type> {
    const hasGuids = changes.some((change) => change.kind === 'noteAddition' && change.after.guid);
    // The engine that finds notes by guid also adds them with one.
    if (hasGuids && !(await this.capabilities.has('engine.findByGuid'))) return GuidAdditionWriter;
    const [needs, preferred] = PREFERRED[kind] ?? [];
    return needs && preferred && (await this.capabilities.has(needs)) ? preferred : BY_KIND[kind];
  }
}

export const WRITERS = [
  ...[Writers, Revival, BrowserEditor],
  ...GUARDS,
  GuidAdditionWriter,
  ...Object.values(BY_KIND),
  ...Object.values(PREFERRED).map(([, writer]) => writer),
];
