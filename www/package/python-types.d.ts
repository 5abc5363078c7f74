import type { PythonRunner } from './tabloom.js';

/** Runs the setup's own modules in Node, if the package `pyodide` is installed. It is no sandbox, and refuses a model's code. */
export const runInPyodide: PythonRunner;
