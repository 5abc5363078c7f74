// An authorization server sends the user here. The tab that began the sign-in waits for this address: see src/ui/tools/sign_in.rs.
import { namespaceOf } from './site/files';

new BroadcastChannel(`${namespaceOf(new URL('.', location.href))}sign-in`).postMessage(location.href);
// It holds the code, which the history need not.
history.replaceState(null, '', location.pathname);
close();
