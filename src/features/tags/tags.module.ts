import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { SelectionModule } from '@/features/selection/selection.module';
import { TagListing } from './tag-listing';
import { Tagging } from './tagging';
import { tagsChange } from './tags.change';
import { unusedTagsChange } from './unused-tags.change';

export const TAGS_KINDS = { tags: tagsChange, unusedTags: unusedTagsChange };

@Module({
  imports: [ChangesModule, SelectionModule],
  providers: [TagListing, Tagging],
  exports: [TagListing, Tagging],
})
export class TagsModule {}
