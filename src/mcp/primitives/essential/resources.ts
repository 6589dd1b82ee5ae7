import type { Resource, ResourceTemplateType } from '@modelcontextprotocol/server';
import type { Config } from '@/config/config';
import { VERSION } from '@/core/package';
import { GUIDE_TOPICS, GUIDES } from './guides';

export interface TextResource {
  listing: Resource;
  text: string;
}

const MARKDOWN = 'text/markdown';

export const RESOURCE_TEMPLATES: ResourceTemplateType[] = [
  {
    uriTemplate: 'anki://guide/{topic}',
    name: 'guide',
    description: `A short guide to Anki: ${GUIDE_TOPICS.join(', ')}`,
    mimeType: MARKDOWN,
  },
];

/** Many clients do not support resource templates, so each guide is also listed. */
export function resourcesFor({ backend, readOnly }: Config): TextResource[] {
  const { platform, arch, version: nodeVersion } = process;
  return [
    {
      listing: {
        uri: 'system://info',
        name: 'system-info',
        description: "This server's version, platform and mode",
        mimeType: 'application/json',
      },
      text: JSON.stringify({
        name: 'anki-mcp',
        version: VERSION,
        platform,
        arch,
        nodeVersion,
        backend,
        readOnly,
      }),
    },
    ...GUIDE_TOPICS.map((topic) => ({
      listing: {
        uri: `anki://guide/${topic}`,
        name: `guide-${topic}`,
        description: `A short guide to Anki: ${topic}`,
        mimeType: MARKDOWN,
      },
      text: GUIDES[topic],
    })),
  ];
}
