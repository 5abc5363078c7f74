// Gives the manual the theme that was chosen in the page's settings, before it is first drawn.
import { namespaceOf } from '../site/files';

try {
  // A record of src/browser/storage/preference.rs.
  const stored = localStorage.getItem(`${namespaceOf(new URL('..', location.href))}preference:theme`);
  if (stored) document.documentElement.dataset.theme = JSON.parse(stored).data;
} catch {
  // With no storage, the system's theme holds.
}
