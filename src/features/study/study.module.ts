import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { PicturesModule } from '@/features/pictures/pictures.module';
import { RenderingModule } from '@/features/rendering/rendering.module';
import { SelectionModule } from '@/features/selection/selection.module';
import { CardPictures } from './card-pictures';
import { CardViewer } from './card-viewer';
import { Quiz } from './quiz';
import { ratingChange, ratingRemovalChange } from './rating.change';
import { Ratings } from './ratings';
import { RoundBuilder } from './round-builder';
import { ShownCards } from './shown-cards';
import { ViewedCards } from './viewed-cards';

export const STUDY_KINDS = { rating: ratingChange, ratingRemoval: ratingRemovalChange };

const SERVICES = [Quiz, ViewedCards, CardViewer];

@Module({
  imports: [ChangesModule, SelectionModule, PicturesModule, RenderingModule],
  providers: [...SERVICES, CardPictures, Ratings, RoundBuilder, ShownCards],
  exports: SERVICES,
})
export class StudyModule {}
