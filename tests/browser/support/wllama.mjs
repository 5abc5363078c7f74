// The site's wllama, without the page around it.

/** Loads a GGUF file, and returns a function from a chat request's JSON to its whole reply. */
export async function loadInTab(page, file, context) {
  await page.evaluate(() => document.body.append(Object.assign(document.createElement('input'), { type: 'file', id: 'model' })));
  await page.locator('#model').setInputFiles(file);
  await page.evaluate(async (context) => {
    const { load } = await import('./lazy/wllama.js');
    window.model = await load([...document.querySelector('#model').files], context, new AbortController().signal);
  }, context);
  const complete = (body) => new Promise((resolve, reject) => window.model.complete(body, resolve, new AbortController().signal, () => {}).catch(reject));
  return async (body) => JSON.parse(await page.evaluate(complete, body));
}
