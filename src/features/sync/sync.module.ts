import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { AutoSync } from './auto-sync';
import { syncChange } from './sync.change';
import { Syncing } from './syncing';

export const SYNC_KINDS = { sync: syncChange };

@Module({ imports: [ChangesModule], providers: [Syncing, AutoSync], exports: [Syncing, AutoSync] })
export class SyncModule {}
