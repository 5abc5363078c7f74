/** Loads the page's wasm and runs its `main`. Trunk writes this module. */
export default function init(): Promise<unknown>;
