import { createHash } from 'node:crypto';
import { type CallToolResult, inputRequired } from '@modelcontextprotocol/server';
import type { McpContext } from '@rekog/mcp-nest';
import { Failure } from '@/core/failure';
import { currentJob, type Job } from '@/core/job';

/**
 * A client with no person at it, such as `claude -p` or `codex exec`, cancels every question within
 * tens of milliseconds, under the same name and in the same words as when a person closes the dialog.
 * Nobody reads a question and closes it in less than this.
 */
const MIN_READING_MS = 500;

/** Ends a call with a question for the user. The client then makes the call again, with the answer. */
export class Question extends Error {
  constructor(readonly result: CallToolResult) {
    super('The user is being asked.');
  }
}

export function confirmerFor(mcp: McpContext): Job['confirm'] {
  const { elicitation } =
    mcp.getClientCapabilities() ?? mcp.mcpServer.server.getClientCapabilities() ?? {};
  if (!elicitation || (elicitation.url && !elicitation.form)) return undefined;

  // The question carries the time at which it was asked. That needs no signature, since a
  // dishonest client could simply accept.
  const waitedMs = Date.now() - Number(mcp.getRequestState());

  return (message) => {
    // The key is a hash of the question, so the user is asked again if the plan has changed.
    const key = createHash('sha256').update(message).digest('hex').slice(0, 16);
    const answer = mcp.getInputResponse(key);
    if (answer.kind === 'missing') {
      const requestedSchema = { type: 'object', properties: {} } as const;
      const inputRequests = { [key]: inputRequired.elicit({ message, requestedSchema }) };
      const question = inputRequired({ inputRequests, requestState: String(Date.now()) });
      throw new Question(question as unknown as CallToolResult);
    }
    const action = answer.kind === 'elicit' ? answer.action : undefined;
    if (action === 'cancel' && waitedMs < MIN_READING_MS) {
      // As in a client that cannot ask, the tool's confirming argument is enough.
      currentJob().warn('The user was not asked: this client dismissed the question by itself.');
    } else if (action === 'decline' && waitedMs < MIN_READING_MS) {
      // Codex does this in its sandbox under `approval_policy = "never"`. It still counts as a refusal.
      throw new Failure(
        'confirmationRequired',
        `This client said no at once, so its settings may forbid questions to the user. ${message}`,
        'The user can let the client ask for approval, or do this in Anki.',
      );
    } else if (action !== 'accept') {
      throw new Failure(
        'confirmationRequired',
        `The user was asked, and did not agree. ${message}`,
      );
    }
  };
}
