import { Inject, Injectable } from '@nestjs/common';
import { MCP_STRATEGY } from '@rekog/mcp-nest';
import type { Tool } from '@modelcontextprotocol/server';
import { Describer } from '@/anki/api/describer';
import type { Method } from '@/anki/api/description';
import { CONFIG, type Config } from '@/config/config';
import { suggest } from '@/content/names';
import { Failure, messageOf } from '@/core/failure';
import { log } from '@/core/log';
import { DECLARATIONS } from '../../catalog';
import { checkToolNames, refusalOf } from '../../kit/availability';
import { listingOf } from '../../kit/schemas';
import type { AnkiStrategy } from '../../strategy';
import { type MethodTool, toolFor, toolNameOf } from './declaration';

/** The one tool while Anki has never described itself. Through it a model learns why. */
const UNDESCRIBED: Method = {
  name: 'api.describe',
  summary: 'Ask Anki for its API methods, which then become tools, or learn why it cannot tell.',
  notes: '',
  effect: 'read',
  completion: 'completed',
  params: { type: 'object', properties: {} },
};

export const isOrdinary = (name: string): boolean =>
  DECLARATIONS.some((tool) => tool.name === name);

/** The tools that Anki's description makes at present. */
@Injectable()
export class ApiCatalog {
  private tools = new Map<string, MethodTool>();
  private listing: Tool[] = [];
  private wasListed = false;

  constructor(
    private readonly describer: Describer,
    @Inject(CONFIG) private readonly config: Config,
    @Inject(MCP_STRATEGY) private readonly strategy: AnkiStrategy,
  ) {
    describer.onChange = () => this.rebuild();
    this.rebuild();
  }

  async list(): Promise<Tool[]> {
    await this.describer.ready();
    this.wasListed = true;
    return this.listing;
  }

  /** By its own name or its method's. A miss asks Anki again. */
  async find(given: string): Promise<MethodTool> {
    const { describer } = this;
    const name = toolNameOf(given);
    await describer.ready();
    if (!describer.description || !this.tools.has(name)) await describer.refresh();

    const tool = describer.description && this.tools.get(name);
    if (tool && !tool.method.lack) return tool;
    if (tool)
      throw new Failure(
        'unsupported',
        `This Anki cannot do ${tool.method.name}: ${tool.method.lack}`,
      );
    const hint = suggest(name, [...this.tools.keys()]);
    throw describer.failure ?? new Failure('notFound', `Anki offers no method "${given}".`, hint);
  }

  private rebuild(): void {
    const before = JSON.stringify(this.listing);
    this.tools = new Map();
    this.listing = [];
    for (const method of this.describer.description?.methods ?? [UNDESCRIBED]) {
      try {
        this.add(toolFor(method));
      } catch (error) {
        log.warn(`${method.name} gets no tool: ${messageOf(error)}`);
      }
    }
    if (this.describer.description) this.warnOfStrayNames();
    if (this.wasListed && JSON.stringify(this.listing) !== before) this.strategy.announceTools();
  }

  private add(tool: MethodTool): void {
    const { declaration, method } = tool;
    const { name } = declaration;
    if (this.tools.has(name) || isOrdinary(name)) throw new Error(`${name} is taken`);
    if (!method.lack && !refusalOf(declaration, this.config))
      this.listing.push(listingOf(declaration));
    this.tools.set(name, tool);
  }

  /** Too late to stop the start, and another Anki may have the method. */
  private warnOfStrayNames(): void {
    const generated = [...this.tools.values()].map(({ declaration }) => declaration);
    try {
      checkToolNames([...DECLARATIONS, ...generated], this.config);
    } catch (error) {
      log.warn(messageOf(error));
    }
  }
}
