// The thread of python.ts.
import { workerData } from 'node:worker_threads';
import { serve } from '../python/serve';

const missing = () => Promise.reject(new Error('it needs Pyodide. Add that with: npm install pyodide'));

serve(workerData, import('pyodide').then(({ loadPyodide }) => loadPyodide(), missing));
