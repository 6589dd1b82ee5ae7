import { createHash } from 'node:crypto';
import { type CallToolResult, inputRequired } from '@modelcontextprotocol/server';
import type { McpContext } from '@rekog/mcp-nest';
import { Failure } from '@/core/failure';
import type { Job } from '@/core/job';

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

  return (message) => {
    // An answer holds for its own question alone, so a plan that has changed is asked about anew.
    const key = createHash('sha256').update(message).digest('hex').slice(0, 16);
    const answer = mcp.getInputResponse(key);
    if (answer.kind === 'missing') {
      const requestedSchema = { type: 'object', properties: {} } as const;
      const inputRequests = { [key]: inputRequired.elicit({ message, requestedSchema }) };
      throw new Question(inputRequired({ inputRequests }) as unknown as CallToolResult);
    }
    if (answer.kind !== 'elicit' || answer.action !== 'accept') {
      throw new Failure(
        'confirmationRequired',
        `The user was asked, and did not agree. ${message}`,
      );
    }
  };
}
