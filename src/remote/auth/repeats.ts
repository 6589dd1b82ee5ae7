// oidc-provider lets each step of a sign-in happen once. A person taps twice, or reloads a page, and
// the browser then shows the answer to the second request. `StoreAdapter` keeps the data that a repeat needs.
import type { KoaContextWithOIDC } from 'oidc-provider';

/** Puts back what the provider cleared after a step, so that the same browser can repeat it. */
export async function allowRepeat(context: KoaContextWithOIDC): Promise<void> {
  const { route, body, session, provider } = context.oidc;
  if (route === 'code_verification' && body?.confirm && session && !session.state) {
    session.state = { secret: body.xsrf };
    await session.persist();
  }
  if (route === 'resume' || route === 'device_resume') {
    const cookies = [context.response.get('set-cookie') ?? []].flat();
    const resumeCookie = provider.cookieName('resume');
    const removesIt = (cookie: string): boolean =>
      cookie.startsWith(resumeCookie) && cookie.includes('expires=Thu, 01 Jan 1970');
    context.set(
      'set-cookie',
      cookies.filter((cookie) => !removesIt(cookie)),
    );
  }
}

/** Whether the computer's code is used because this very account has just signed in with it. */
export async function isRepeatedSignIn({ oidc }: KoaContextWithOIDC): Promise<boolean> {
  const { deviceCode, result } = oidc.entities.Interaction ?? {};
  if (!deviceCode || !result?.login) return false;
  const code = await oidc.provider.DeviceCode.find(deviceCode);
  return code?.accountId === result.login.accountId;
}
