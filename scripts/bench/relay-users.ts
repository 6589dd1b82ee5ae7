import { hashPassphrase, newPassphrase } from '@/remote/auth/passphrase';
import { loadConfig } from '@/config/config';
import { startRelay } from '@/remote/relay/relay';
import { Link } from '@/remote/tunnel/link';

export interface User {
  address: string;
  tunnelToken: string;
  appToken: string;
}

/** Writes accounts and tokens into a relay's store, since so many sign-ins would hit its limits. */
export async function usersOf(home: string, publicUrl: string, count: number): Promise<User[]> {
  const config = loadConfig({ home, publicUrl, port: '0' }, {});
  const relay = await startRelay(config);
  const { Grant, AccessToken } = relay.oauth.provider;
  const token = async (accountId: string, clientId: string, aud?: string): Promise<string> => {
    const grantId = await new Grant({ accountId, clientId }).save();
    const claims = { accountId, clientId, grantId, aud, gty: 'benchmark' };
    return new AccessToken(
      claims as unknown as ConstructorParameters<typeof AccessToken>[0],
    ).save();
  };

  const passphrase = await hashPassphrase(newPassphrase());
  const users = [];
  for (let index = 0; index < count; index++) {
    const { id } = await relay.site.accounts.add(`user${index}`, passphrase);
    const address = relay.site.addressOf(id);
    const tunnelToken = await token(id, config.tunnelClientId);
    users.push({ address, tunnelToken, appToken: await token(id, 'app', address) });
  }
  await relay.close();
  return users;
}

/** Opens a link that answers with its own address, and gives a check that it still does. */
export async function holdTunnel(relay: string, user: User): Promise<() => Promise<void>> {
  const { address: body, appToken, tunnelToken: token } = user;
  await new Promise((onEstablished, fail) => {
    const link = new Link({
      relay,
      token,
      heartbeatSeconds: 15,
      onEstablished,
      responder: {
        answer: ({ requestId }, path) =>
          path.send({ type: 'response', requestId, statusCode: 200, headers: {}, body }),
      },
    });
    void link.ended.then(({ reason }) => fail(new Error(reason)));
  });
  return async () => {
    const headers = { authorization: `Bearer ${appToken}` };
    const answer = await (
      await fetch(user.address, { method: 'POST', headers, body: '{}' })
    ).text();
    if (answer !== body) throw new Error(`A tunnel did not answer: ${answer}`);
  };
}
