import { addonsFolder } from '@/anki/addon/folder';
import { install } from '@/anki/addon/install';
import type { Config } from '@/config/config';
import { print } from './output';

export async function installAddon(config: Config, named?: string): Promise<void> {
  const addons = addonsFolder(config.environment, named);
  const { folder, isUpdate, config: settings, keyFrom } = await install(addons, config.apiKey);

  const steps = [
    'Restart Anki.',
    settings.apiKey && `Keep the server's ANKI_CONNECT_API_KEY set to the add-on's key.`,
    config.ankiConnect && 'Unset --anki-connect (ANKI_CONNECT_URL), or point it at the add-on.',
    'Run "anki-mcp doctor" to check the way to it.',
  ].filter(Boolean);
  print(
    `The add-on is ${isUpdate ? 'updated' : 'installed'} in ${folder}`,
    ...(keyFrom ? [`It has the key from ${keyFrom}.`] : []),
    'Next:',
    ...steps.map((step, index) => `  ${index + 1}. ${step}`),
  );
}
