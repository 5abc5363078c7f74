// What the page knows of the site that it came from, and what must work offline after one visit. The wasm imports this as site.js.
import { addressOf } from './files';

export { dataUri } from './images';
export { hostedSetup, storedSetup, storeSetup } from './setup';
export { loadStyles } from './styles';
export { update, watchHost, workOffline } from './updates';

/** The model that was built into the site, if any. */
export const bundledModel = () => MODEL && { ...MODEL, url: addressOf(MODEL.path, location.href).href };

export const hasHelp = () => HELP;
