import { findNames } from '@/features/occlusion/label-matching';

const box = { left: 0, top: 0, width: 1, height: 1 };

it.each([
  ['Internal capsule', 'Intarnal capsuIe', 60, true],
  ['Cornea', 'Comea', 95, true],
  ['CD10', 'CDl0', 95, true],
  ['Afferent arteriole', 'Efferent arteriole', 95, false],
  ['Ileum', 'Ilium', 100, false],
  ['Cranial nerve 7', 'Cranial nerve 8', 60, false],
  ['Vein', 'Vain', 60, false],
])(
  'the label %s, read as %s with confidence %i, is found: %s',
  (name, read, confidence, isFound) => {
    const line = { words: read.split(' ').map((text) => ({ text, box })), confidence };

    expect(findNames([name], [[[line]]])[0]).toHaveLength(isFound ? 1 : 0);
  },
);
