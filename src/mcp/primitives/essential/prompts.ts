import { Payload } from '@nestjs/microservices';
import { McpController, Prompt, type PromptResult } from '@rekog/mcp-nest';
import { z } from 'zod';
import {
  COVER_LECTURE,
  FIX_LEECHES,
  MAKE_CARDS,
  PREPARE_FOR_EXAM,
  REVIEW,
  TIDY_DECK,
  TWENTY_RULES,
} from './prompt-texts';

type Choices = Record<string, string | undefined> | undefined;

const argument = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(description);
const deck = argument('The deck');
const tag = argument('Only notes with this tag');

@McpController()
export class Prompts {
  @Prompt({
    name: 'anki_review',
    title: 'Review my cards',
    description: "Be quizzed on today's cards",
    parameters: z.object({ deck }),
  })
  review(@Payload() choices: Choices): PromptResult {
    return buildPrompt(REVIEW, choices, ['deck']);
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
    return buildPrompt(MAKE_CARDS, choices, ['deck', 'noteType', 'tag', 'material']);
  }

  @Prompt({
    name: 'cover_lecture',
    title: 'Cover a lecture',
    description: 'Unsuspend the cards that cover a lecture, and make only what is missing',
    parameters: z.object({
      path: argument('A PDF, PPTX or DOCX file; by default, what is in the chat'),
      deck: argument('The deck to look in; by default, all'),
      tag: argument("A tag for the lecture's notes"),
    }),
  })
  coverLecture(@Payload() choices: Choices): PromptResult {
    return buildPrompt(COVER_LECTURE, choices, ['path', 'deck', 'tag']);
  }

  @Prompt({
    name: 'fix_leeches',
    title: 'Fix the cards I keep forgetting',
    description: 'Find the cards with the most lapses, and rewrite them',
    parameters: z.object({ deck, tag }),
  })
  fixLeeches(@Payload() choices: Choices): PromptResult {
    return buildPrompt(FIX_LEECHES, choices, ['deck', 'tag']);
  }

  @Prompt({
    name: 'tidy_deck',
    title: 'Tidy a deck',
    description: 'Find broken, doubled and badly worded cards, and mend them',
    parameters: z.object({ deck, tag }),
  })
  tidyDeck(@Payload() choices: Choices): PromptResult {
    return buildPrompt(TIDY_DECK, choices, ['deck', 'tag']);
  }

  @Prompt({
    name: 'prepare_for_exam',
    title: 'Prepare for an exam',
    description: 'Forecast what you will remember on the day, and set Anki up for it',
    parameters: z.object({ date: argument("The exam's date"), deck, tag }),
  })
  prepareForExam(@Payload() choices: Choices): PromptResult {
    return buildPrompt(PREPARE_FOR_EXAM, choices, ['date', 'deck', 'tag']);
  }

  @Prompt({
    name: 'twenty_rules',
    title: 'Twenty rules for good cards',
    description: "Write cards by Piotr Wozniak's twenty rules of formulating knowledge",
  })
  twentyRules(): PromptResult {
    return buildPrompt(TWENTY_RULES, {}, []);
  }
}

/** The user's request, followed by the choices that they filled in. */
function buildPrompt(request: string, choices: Choices, names: string[]): PromptResult {
  const chosen = names.flatMap((name) =>
    choices?.[name]?.trim() ? `${name}: ${choices[name]}` : [],
  );
  const text = [request, chosen.join('\n')].join('\n\n').trim();
  return { messages: [{ role: 'user', content: { type: 'text', text } }] };
}
