import { Injectable, type Type } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import type { ActionName } from '@/anki/actions';
import { Capabilities } from '@/anki/capabilities';
import { type Change, type ChangeOf, type Kind, runsOf } from '../change';
import type { Writer } from '../writer';
import {
  BurialWriter,
  EngineBurialWriter,
  FlagWriter,
  MoveWriter,
  SuspensionWriter,
  V1FlagWriter,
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
import { MediaWriter } from './media-writer';
import { BulkAdditionWriter, NoteAdditionWriter } from './note-addition-writer';
import { FieldListWriter, LookWriter, NoteTypeCreationWriter } from './note-type-writers';
import { EnginePackageWriter, PackageWriter } from './package-writers';
import { EngineRatingWriter, RatingRemovalWriter, RatingWriter } from './rating-writer';
import { CardRemovalWriter, NoteRemovalWriter } from './removal-writers';
import { RestorationWriter, TypeChangeWriter } from './restoration-writers';
import { Revival } from './revival';
import { ReschedulingWriter, ScheduleWriter } from './schedule-writers';
import { SyncWriter } from './sync-writer';
import { TagsWriter } from './tags-writer';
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
  package: ['engine.importPackage', EnginePackageWriter],
  rating: ['engine.answerCard', EngineRatingWriter],
  burial: ['engine.buryCards', EngineBurialWriter],
  flag: ['cards.setFlags', V1FlagWriter],
};

export interface Step {
  writer: Writer<Change>;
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
        const [needs, preferred] = PREFERRED[kind] ?? [];
        const type =
          needs && preferred && (await this.capabilities.has(needs)) ? preferred : BY_KIND[kind];
        return { writer: this.module.get<Writer<Change>>(type), changes };
      }),
    );
  }
}

export const WRITERS = [
  ...[Writers, Revival],
  ...Object.values(BY_KIND),
  ...Object.values(PREFERRED).map(([, writer]) => writer),
];
