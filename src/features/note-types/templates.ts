import { z } from 'zod';
import { type Sides, templateSides } from '@/anki/client/actions/note-types';
import type { NoteType } from '@/anki/client/actions/replies';
import type { Texts } from '@/changes/shown-texts';
import { Failure } from '@/core/failure';
import { matchName } from '@/text/names';

/** The template's stored name. */
export function templateNamed(given: string, type: NoteType): string {
  const names = type.templates.map(({ name }) => name);
  const name = matchName(given, names);
  if (name !== undefined) return name;
  throw new Failure(
    'notFound',
    `"${type.name}" has no template "${given}".`,
    `Its templates are: ${names.join(', ')}.`,
  );
}

export function templatesOf({ templates }: Pick<NoteType, 'templates'>): Record<string, Sides> {
  return Object.fromEntries(
    templates.map(({ name, front, back }) => [name, { Front: front, Back: back }]),
  );
}

export function withTemplates(type: NoteType, sides: Record<string, Sides>): NoteType {
  const templates = type.templates.map((template) => {
    const { Front: front = template.front, Back: back = template.back } =
      sides[template.name] ?? {};
    return { ...template, front, back };
  });
  return { ...type, templates };
}

export const templatesOrCss = z.union([
  z.object({ css: z.string() }),
  z.object({ templates: templateSides }),
]);
export type TemplatesOrCss = z.output<typeof templatesOrCss>;

export function templateTexts(noteType: string, content: TemplatesOrCss): Texts {
  const owner = `The note type "${noteType}"`;
  if ('css' in content) return { owner, byName: content };
  const sides = Object.entries(content.templates).flatMap(([name, { Front, Back }]) => [
    [`${name} Front`, Front] as const,
    [`${name} Back`, Back] as const,
  ]);
  return { owner, byName: Object.fromEntries(sides) };
}
