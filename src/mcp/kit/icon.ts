import type { Icon } from '@modelcontextprotocol/server';

/** Two cards, the upper one with a tick. It is small, since every 2026 result carries it. */
const SVG =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">' +
  '<rect x="4" y="1" width="11" height="11" rx="2" fill="#9cf"/>' +
  '<rect x="1" y="4" width="11" height="11" rx="2" fill="#26c"/>' +
  '<path d="M4 10l2 2 3-5" fill="none" stroke="#fff" stroke-width="1.5"/></svg>';

export const ICON: Icon = {
  src: `data:image/svg+xml;base64,${Buffer.from(SVG).toString('base64')}`,
  mimeType: 'image/svg+xml',
  sizes: ['any'],
};
