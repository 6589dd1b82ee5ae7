import { Inject, Injectable } from '@nestjs/common';
import { MCP_STRATEGY } from '@rekog/mcp-nest';
import type { Tool } from '@modelcontextprotocol/server';
import { Describer } from '@/anki/api/describer';
import type { Method } from '@/anki/api/description';
import { CONFIG, type Config } from '@/config/config';
import { suggest } from '@/text/names';
import { Failure, messageOf } from '@/core/failure';
import { log } from '@/core/log';
import { checkToolNames, refusalOf } from '../../kit/availability';
import { listingOf } from '../../kit/schemas';
import type { AnkiStrategy } from '../../kit/strategy';
import { type MethodTool, toolFor, toolNameOf } from './declaration';

/** The only tool until Anki has described its methods. Calling it reports why that failed. */
const UNDESCRIBED: Method = {
  name: 'api.describe',
  summary: 'Ask Anki for its API methods, which then become tools, or learn why it cannot tell.',
  notes: '',
  effect: 'read',
  completion: 'completed',
  params: { type: 'object', properties: {} },
};

/** The tools generated from Anki's current description of its methods. */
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

  isBuiltIn(name: string): boolean {
    return this.strategy.declarations.some((tool) => tool.name === name);
  }

  async list(): Promise<Tool[]> {
    await this.describer.ready();
    this.wasListed = true;
    return this.listing;
  }

  /** Finds a tool by its name or its method's name. If there is none, it asks Anki again first. */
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
    if (this.describer.description) this.warnOfUnknownNames();
    if (this.wasListed && JSON.stringify(this.listing) !== before) this.strategy.announceTools();
  }

  private add(tool: MethodTool): void {
    const { declaration, method } = tool;
    const { name } = declaration;
    if (this.tools.has(name) || this.isBuiltIn(name)) throw new Error(`${name} is taken`);
    if (!method.lack && !refusalOf(declaration, this.config))
      this.listing.push(listingOf(declaration));
    this.tools.set(name, tool);
  }

  /** Only a warning: the server is running already, and another Anki may have the method. */
  private warnOfUnknownNames(): void {
    const generated = [...this.tools.values()].map(({ declaration }) => declaration);
    try {
      checkToolNames([...this.strategy.declarations, ...generated], this.config);
    } catch (error) {
      log.warn(messageOf(error));
    }
  }
}
