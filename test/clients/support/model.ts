import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from '../../support/proxy';

/** A tool's result, as the client put it in its next request to the model. */
export interface Result {
  text: string;
  pictures: { data: string }[];
}

/** The events of one streamed answer. */
type Answer = { type: string }[];

interface Turn {
  request: any;
  answer(events: Answer): void;
}

/** One vendor's streaming API, as far as a client needs it. */
export interface ModelApi {
  path: string;
  /** Whether the request gives the model this tool of ours. */
  offers(request: any, tool: string): boolean;
  /** Asks for a tool, in a client that lists only their names at first. */
  load?(id: string, tool: string): Answer;
  call(id: string, tool: string, args: object): Answer;
  say(text: string): Answer;
  resultOf(request: any, id: string): Result;
}

/** The model's part of a chat. Each `call` is one of its turns. */
export type Script = (
  call: (tool: string, args: object) => Promise<Result>,
  firstRequest: string,
) => Promise<void>;

/** A model on loopback that says what a script tells it to. */
export class ScriptedModel {
  url = '';
  /** It is also the client's proxy, which refuses and records every request for another host. */
  readonly otherHosts: string[] = [];
  private onTurn?: (turn: Turn) => void;
  private readonly firstTurn = this.nextTurn();

  private constructor(private readonly api: ModelApi) {}

  static async start(api: ModelApi) {
    const model = new ScriptedModel(api);
    const server = createServer(async (request, reply) => {
      const { pathname, origin } = new URL(request.url!, model.url);
      if (origin !== model.url) model.otherHosts.push(origin);
      if (origin !== model.url || pathname !== api.path) return reply.writeHead(404).end();
      model.onTurn?.({
        request: await json(request),
        answer(events) {
          reply.setHeader('content-type', 'text/event-stream');
          reply.end(events.map((e) => `event: ${e.type}\ndata: ${JSON.stringify(e)}\n\n`).join(''));
        },
      });
    });
    server.on('connect', (request, socket) => {
      model.otherHosts.push(request.url!);
      socket.destroy();
    });
    model.url = await listen(server);
    return model;
  }

  async play(script: Script) {
    const { api } = this;
    let turn = await this.firstTurn;
    const answer = async (events: Answer) => {
      turn.answer(events);
      turn = await this.nextTurn();
    };
    let calls = 0;
    const call = async (tool: string, args: object) => {
      const id = `call_${++calls}`;
      if (api.load && !api.offers(turn.request, tool)) await answer(api.load(`${id}_load`, tool));
      if (!api.offers(turn.request, tool)) throw new Error(`The model was not offered ${tool}.`);
      await answer(api.call(id, tool, args));
      return api.resultOf(turn.request, id);
    };
    await script(call, JSON.stringify(turn.request));
    turn.answer(api.say('Done.'));
  }

  private nextTurn() {
    return new Promise<Turn>((resolve) => (this.onTurn = resolve));
  }
}
