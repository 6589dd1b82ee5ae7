import type { Type } from '@nestjs/common';
import { unique } from '@/core/lists';
import type { ChangeOf, Kind } from '../change';
import { BurialGuard, FlagGuard, MoveGuard, ScheduleGuard, SuspensionGuard } from './card-guards';
import {
  DeckNameGuard,
  DeckRemovalGuard,
  FilterGuard,
  OptionsGuard,
  PresetGuard,
} from './deck-guards';
import type { Guard } from './guard';
import { MediaGuard } from './media-guard';
import { FieldsGuard, RemovalGuard, TagsGuard, TypeChangeGuard } from './note-guards';
import { FieldListGuard, LookGuard } from './note-type-guards';

/** `null` marks a kind that overwrites nothing, or whose writer looks for itself. */
export const GUARD_BY_KIND: { [K in Kind]: Type<Guard<ChangeOf<K>>> | null } = {
  noteAddition: null,
  noteRemoval: RemovalGuard,
  cardRemoval: RemovalGuard,
  restoration: null,
  fields: FieldsGuard,
  tags: TagsGuard,
  unusedTags: null,
  typeChange: TypeChangeGuard,
  package: null,
  rating: null,
  ratingRemoval: null,
  suspension: SuspensionGuard,
  burial: BurialGuard,
  flag: FlagGuard,
  move: MoveGuard,
  rescheduling: ScheduleGuard,
  schedule: ScheduleGuard,
  deck: null,
  deckRemoval: DeckRemovalGuard,
  deckName: DeckNameGuard,
  filter: FilterGuard,
  preset: PresetGuard,
  options: OptionsGuard,
  noteType: null,
  look: LookGuard,
  fieldList: FieldListGuard,
  media: MediaGuard,
  sync: null,
};

export const GUARDS = unique(Object.values(GUARD_BY_KIND).flatMap((guard) => guard ?? []));
