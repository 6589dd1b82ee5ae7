import { McpController } from '@rekog/mcp-nest';
import { auditNotesInput, auditNotesOutput } from '@/features/audit/audit.schemas';
import { NoteAuditor } from '@/features/audit/note-auditor';
import { pagesOf } from '@/features/audit/report';
import { AnkiTool, declareTool, type Input, type Output } from '../../kit';
import { firstThatFits } from '../../kit/bounds';

const auditNotes = declareTool({
  name: 'auditNotes',
  description:
    'Find what is broken or badly worded in a deck, a search or the collection, and missing and unused media. Counts are of notes. For repeated notes, use findDuplicates.',
  toolset: 'notes',
  effect: 'read',
  input: auditNotesInput,
  output: auditNotesOutput,
});

@McpController()
export class AuditTools {
  constructor(private readonly auditor: NoteAuditor) {}

  @AnkiTool(auditNotes)
  async audit(input: Input<typeof auditNotes>): Output<typeof auditNotes> {
    const audit = await this.auditor.audit(input);
    return this.auditor.remember(firstThatFits(pagesOf(audit, input)));
  }
}
