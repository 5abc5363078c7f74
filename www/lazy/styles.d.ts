// esbuild writes imported styles to a file beside the module.
declare module '*.css';
