import type { Job } from './jobs';

const DECK = 'Benchmark occlusion';
const LABELS = [
  ...['Aorta', 'Pulmonary trunk', 'Left atrium', 'Mitral valve', 'Left ventricle', 'Apex'],
  ...[
    'Superior vena cava',
    'Right atrium',
    'Tricuspid valve',
    'Septum',
    'Pericardium',
    'Sinus node',
  ],
];

/** 1200 × 800 pixels once drawn, with six labels on each side. No two are the same file. */
function diagram(): string {
  const labels = LABELS.map((text, index) => {
    const [isLeft, y] = [index < 6, 60 + 55 * (index % 6)];
    const [x, anchor] = isLeft ? [130, 'end'] : [470, 'start'];
    return `<text x="${x}" y="${y}" font-size="12" text-anchor="${anchor}">${text}</text>
      <path d="M${x + (isLeft ? 5 : -5)} ${y - 4}L${isLeft ? 260 : 340} ${100 + y / 2}" stroke="#333"/>`;
  });
  return `<svg viewBox="0 0 600 400"><ellipse cx="300" cy="200" rx="${110 + 20 * Math.random()}" ry="160" fill="#e99" stroke="#822" stroke-width="4"/>${labels.join('')}</svg>`;
}

export const OCCLUSION_JOBS: Job[] = [
  {
    name: 'Occlude a diagram by its 12 labels',
    oursAlone: true,
    prepare({ call }) {
      const picture = { data: Buffer.from(diagram()).toString('base64') };
      const request = { deckName: DECK, createDeck: true, picture, labels: LABELS };
      return Promise.resolve(async () => {
        const { notFound } = await call<{ notFound: string[] }>('addImageOcclusion', request);
        if (notFound.length > 0) throw new Error(`Not found: ${notFound.join(', ')}`);
      });
    },
    cleanUp: (help) => help('deleteNotes', { query: `"deck:${DECK}"`, confirmDeletion: true }),
  },
];
