import { join } from 'node:path';
import { openStore } from '@/remote/auth/store/open-store';
import type { Store } from '@/remote/auth/store/store';
import type { Config } from '@/config/config';

export function openRelayStore({ home, redisUrl }: Config): Promise<Store> {
  return openStore(join(home, 'relay', 'relay.db'), redisUrl);
}
