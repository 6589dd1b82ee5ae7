// The page of a small MCP Apps host. `chat` is the test's side: see chat.ts.
/* global window, document, chat */
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';

window.showView = async ({ html, input, theme, capabilities }) => {
  const frame = document.createElement('iframe');
  frame.title = 'View';
  frame.sandbox = 'allow-scripts';
  frame.style = 'display: block; width: 100%; border: 0';
  document.body.append(frame);

  const info = { name: 'test', version: '1' };
  const bridge = new AppBridge(null, info, capabilities, { hostContext: { theme } });
  window.bridge = bridge;
  bridge.oncalltool = (params) => chat('call', params);
  bridge.onmessage = (params) => chat('message', params);
  bridge.onupdatemodelcontext = (params) => chat('context', params);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
  await bridge.sendToolInput({ arguments: input });
};
