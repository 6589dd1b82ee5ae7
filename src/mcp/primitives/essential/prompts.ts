import { Payload } from '@nestjs/microservices';
import { McpController, Prompt, type PromptResult } from '@rekog/mcp-nest';
import { z } from 'zod';
import { FIX_LEECHES, MAKE_CARDS, REVIEW, TWENTY_RULES } from './prompt-texts';

type Choices = Record<string, string | undefined> | undefined;

const argument = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(description);
const deck = argument('The deck');

@McpController()
export class Prompts {
  @Prompt({
    name: 'anki_review',
    title: 'Review my cards',
    description: "Be quizzed on today's cards",
    parameters: z.object({ deck }),
  })
  review(@Payload() choices: Choices): PromptResult {
    return asking(REVIEW, choices, ['deck']);
  }

  @Prompt({
    name: 'make_cards',
    title: 'Make cards',
    description: 'Turn a text or a topic into good flashcards',
    parameters: z.object({
      material: argument('A text or a topic; by default, what is in the chat'),
      deck,
      noteType: argument('The note type'),
      tag: argument('A tag for the new notes'),
    }),
  })
  makeCards(@Payload() choices: Choices): PromptResult {
    return asking(MAKE_CARDS, choices, ['deck', 'noteType', 'tag', 'material']);
  }

  @Prompt({
    name: 'fix_leeches',
    title: 'Fix the cards I keep forgetting',
    description: 'Find the cards with the most lapses, and rewrite them',
    parameters: z.object({ deck, tag: argument('Only notes with this tag') }),
  })
  fixLeeches(@Payload() choices: Choices): PromptResult {
    return asking(FIX_LEECHES, choices, ['deck', 'tag']);
  }

  @Prompt({
    name: 'twenty_rules',
    title: 'Twenty rules for good cards',
    description: "Write cards by Piotr Wozniak's twenty rules of formulating knowledge",
  })
  twentyRules(): PromptResult {
    return asking(TWENTY_RULES, {}, []);
  }
}

/** The user's request, followed by the choices that they filled in. */
function asking(request: string, choices: Choices, names: string[]): PromptResult {
  const chosen = names.flatMap((name) =>
    choices?.[name]?.trim() ? `${name}: ${choices[name]}` : [],
  );
  const text = [request, chosen.join('\n')].join('\n\n').trim();
  return { messages: [{ role: 'user', content: { type: 'text', text } }] };
}
