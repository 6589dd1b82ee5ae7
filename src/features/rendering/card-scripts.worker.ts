import { serve } from '@/core/worker-side';
import type { Source } from '@/text/card-sides';
import { type Files, loaderOf } from './card-files';
import { pageServices } from './page-services';
import { Sandbox } from './sandbox';
import { type Run, runCard } from './scripted-sides';

let ready: Promise<Sandbox> | undefined;

function sandbox(): Promise<Sandbox> {
  const nothing = (): undefined => undefined;
  return (ready ??= Sandbox.start(pageServices(nothing, nothing)));
}

const methods = {
  /** `wanted` names each file that the card asked for, whether or not `files` had it. */
  async run(source: Omit<Source, 'load'>, files: Files, run: Run) {
    const wanted = new Set<string>();
    const used = await sandbox();
    const outcomes = runCard(used, { ...source, load: loaderOf(files, wanted) }, run);
    if (used.isSpent) ready = undefined;
    return { result: outcomes, wanted };
  },
};

export type CardScripts = typeof methods;

serve(methods);
