import { z } from 'zod';
import { names, takes } from './action';

export const SYSTEM_ACTIONS = {
  version: takes()('read', z.number()),
  apiReflect: takes<{ scopes: ['actions'] }>()('read', z.object({ actions: names })),
  /** Shows what this Anki reads as a cloze. */
  canAddNotes: takes<{ notes: object[] }>()('read', z.array(z.boolean())),
  getActiveProfile: takes()('read', z.string()),
  'api.describe': takes()(
    'read',
    z.object({
      ankiVersion: z.string(),
      engineProtocol: z.number().optional(),
      methods: z.array(z.object({ name: z.string(), available: z.boolean() })),
    }),
  ),
};
