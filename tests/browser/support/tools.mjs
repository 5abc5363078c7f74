// What a person does to give a model tools.
import { startMcp } from '../../mock/mcp.mjs';
import { button, link, textbox } from './page.mjs';

export const calling = (...calls) => ({ toolCalls: calls.map(([name, args]) => ({ name, arguments: args })) });
export const python = (code) => calling(['python', { code }]);
/** Those in the mock's latest request. */
export const results = (mock) => mock.calls.at(-1).body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
export const question = (page) => page.getByRole('dialog', { name: 'Allow this call?' });

/** An MCP server that lives as long as the test. */
export async function mcpFor({ t, allowOrigin }, options) {
  const server = await startMcp(options);
  t.after(server.close);
  allowOrigin(server.url);
  return server;
}

export async function addServer(page, url, name = 'tides') {
  await link(page, 'Settings').click();
  await textbox(page, 'MCP address').fill(url);
  await textbox(page, 'Name').fill(name);
  await button(page, 'Add the server').click();
}

/** Opens a new chat with this tool on. */
export async function turnOn(page, name) {
  await button(page, 'New chat').click();
  await button(page, 'Tools').click();
  await page.getByRole('checkbox', { name, exact: true }).check();
  await page.keyboard.press('Escape');
}
