import { type Request, type Response, Router, urlencoded } from 'express';
import type { Interaction, Provider } from 'oidc-provider';
import { z } from 'zod';
import { isLoopback } from '@/config/loopback';
import type { Account } from './accounts';
import { keepClient } from './adapter';
import { consentPage, deviceDonePage, signInPage } from './pages';
import { SIGN_IN_SECONDS } from './provider';
import { passphraseLimits } from './rate-limits';
import { DONE_PATH, SCOPE, type Site } from './site';

const field = z.string().catch('');
const form = z.object({ name: field, passphrase: field, answer: field });
type Form = z.output<typeof form>;
const formOf = (request: Request): Form => form.parse(request.body ?? {});

/** The authorization request's parameters, which the provider has validated. */
interface Parameters {
  client_id: string;
  scope?: string;
  redirect_uri?: string;
  resource?: string | string[];
}

/** One pass through the sign-in pages. A cookie ties it to the browser in which it began. */
class SignInFlow {
  private readonly params: Parameters;

  constructor(
    private readonly site: Site,
    private readonly provider: Provider,
    private readonly interaction: Interaction,
    private readonly response: Response,
  ) {
    this.params = interaction.params as unknown as Parameters;
  }

  async showSignIn(name = '', problem?: string): Promise<void> {
    const app = await this.appName();
    this.response.status(problem ? 403 : 200);
    this.response.send(signInPage({ app, name: this.site.owner ? undefined : name, problem }));
  }

  async signIn({ name, passphrase }: Form): Promise<void> {
    const { accounts, owner, store } = this.site;
    const account = await accounts.authenticate(owner ?? name, passphrase);
    if (!account) {
      return this.showSignIn(name, `That ${owner ? '' : 'account or '}passphrase is wrong.`);
    }
    if (this.resources.some((resource) => this.site.accountAt(resource) !== account.id)) {
      return this.showSignIn(name, 'The address in the app belongs to another account.');
    }
    const app = await this.appName();
    // For a computer, the user gave consent on the page with its code.
    if (app === undefined) return this.allow(account);
    await store.set(this.signedInKey, account, SIGN_IN_SECONDS);
    const action = `${this.response.req.baseUrl}/${this.interaction.uid}/consent`;
    this.response.send(consentPage(app, destinationOf(this.params.redirect_uri ?? ''), action));
  }

  async consent({ answer }: Form): Promise<void> {
    if (answer !== 'allow') {
      await this.site.store.delete(this.signedInKey);
      return this.finish({ error: 'access_denied' });
    }
    const signedIn = await this.site.store.get<Account>(this.signedInKey);
    const account = signedIn && (await this.site.accounts.named(signedIn.name));
    // If the passphrase was reset meanwhile, the user must sign in again.
    if (account && account.passphrase.hash === signedIn.passphrase.hash) return this.allow(account);
    this.response.redirect(303, `${this.response.req.baseUrl}/${this.interaction.uid}`);
  }

  private async allow({ id: accountId }: Account): Promise<void> {
    const { client_id: clientId, scope = '' } = this.params;
    const grant = new this.provider.Grant({ accountId, clientId });
    grant.addOIDCScope(scope);
    for (const resource of [...this.resources, this.site.addressOf(accountId)]) {
      grant.addResourceScope(resource, SCOPE);
    }
    await keepClient(this.site.store, clientId);
    const consent = { grantId: await grant.save() };
    await this.finish({ login: { accountId, remember: false }, consent });
  }

  private finish(result: NonNullable<Interaction['result']>): Promise<void> {
    return this.provider.interactionFinished(this.response.req, this.response, result);
  }

  private async appName(): Promise<string | undefined> {
    if (this.interaction.deviceCode) return undefined;
    const client = await this.provider.Client.find(this.params.client_id);
    return client?.clientName?.slice(0, 60) ?? 'An app with no name';
  }

  private get resources(): string[] {
    return [this.params.resource ?? []].flat();
  }

  private get signedInKey(): string {
    return `signed-in:${this.interaction.uid}`;
  }
}

function destinationOf(redirectUri: string): string {
  const { protocol, hostname } = new URL(redirectUri);
  if (!/^https?:$/.test(protocol)) return `the app that opens ${protocol}//${hostname}`;
  return isLoopback(hostname) ? 'an app on this device' : hostname;
}

export function signInRoutes(site: Site, provider: Provider): Router {
  const flow = async (request: Request, response: Response): Promise<SignInFlow> =>
    new SignInFlow(site, provider, await provider.interactionDetails(request, response), response);
  const limits = passphraseLimits(site.store, (request) => site.owner ?? formOf(request).name);
  return Router()
    .use(urlencoded({ limit: '4kb' }))
    .get(DONE_PATH, (_request, response) => response.send(deviceDonePage()))
    .get('/:uid', async (request, response) => (await flow(request, response)).showSignIn())
    .post('/:uid', ...limits, async (request, response) =>
      (await flow(request, response)).signIn(formOf(request)),
    )
    .post('/:uid/consent', async (request, response) =>
      (await flow(request, response)).consent(formOf(request)),
    );
}
