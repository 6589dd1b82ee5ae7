import { Module } from '@nestjs/common';
import { ChangesModule } from '@/changes/changes.module';
import { NoteAuditor } from './note-auditor';

@Module({ imports: [ChangesModule], providers: [NoteAuditor], exports: [NoteAuditor] })
export class AuditModule {}
