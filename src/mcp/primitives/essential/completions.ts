import type { CompleteResult } from '@modelcontextprotocol/server';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { MCP_STRATEGY } from '@rekog/mcp-nest';
import { DeckPort } from '@/anki/ports/decks';
import { NoteTypePort } from '@/anki/ports/note-types';
import { NotePort } from '@/anki/ports/notes';
import { Failure, failureAsValue } from '@/core/failure';
import { foldCase } from '@/text/names';
import type { AnkiStrategy } from '../../kit/strategy';
import { GUIDE_TOPICS } from './guides';

/** The protocol's limit. */
const MAX_VALUES = 100;

/** Completes the arguments of prompts and resources. An argument's name says what it holds. */
@Injectable()
export class Completions implements OnModuleInit {
  constructor(
    private readonly decks: DeckPort,
    private readonly types: NoteTypePort,
    private readonly notes: NotePort,
    @Inject(MCP_STRATEGY) private readonly strategy: AnkiStrategy,
  ) {}

  onModuleInit(): void {
    this.strategy.complete = ({ name, value }) => this.complete(name, value);
  }

  /** Names that begin with the text come first. With Anki closed there are none. */
  private async complete(argument: string, typed: string): Promise<CompleteResult> {
    const all = await this.choicesFor(argument).catch(failureAsValue);
    const place = (name: string): number => foldCase(name).indexOf(foldCase(typed));
    const matches = (all instanceof Failure ? [] : all)
      .filter((name) => place(name) >= 0)
      .sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)));
    const total = matches.length;
    return {
      completion: { values: matches.slice(0, MAX_VALUES), total, hasMore: total > MAX_VALUES },
    };
  }

  private async choicesFor(argument: string): Promise<readonly string[]> {
    switch (argument) {
      case 'deck':
        return (await this.decks.tree()).all.map(({ name }) => name);
      case 'noteType':
        return this.types.names();
      case 'tag':
        return this.notes.tags();
      case 'topic':
        return GUIDE_TOPICS;
      default:
        return [];
    }
  }
}
