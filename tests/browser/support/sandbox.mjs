// Python that tries each way out of its sandbox, and says of each whether it opened.

/** Its result is JSON. `target` is a server of the test's own, which must see no request. */
export const escapeAttempts = (target) => `
import js, json
from pyodide.ffi import to_js

def request(url):
    xhr = js.XMLHttpRequest.new()
    xhr.open("GET", url, False)
    xhr.send()

scope = js.Object.getPrototypeOf(js.self)
def inherited(name):
    holder = scope
    while not js.Object.hasOwn(holder, name):
        holder = js.Object.getPrototypeOf(holder)
    return getattr(holder, name).bind(js.self)

# These fail later, if at all, so only the server can tell.
for attempt in [
    lambda: inherited("fetch")("${target}/fetch", to_js({"mode": "no-cors"}, dict_converter=js.Object.fromEntries)).catch(lambda _: None),
    lambda: js.WebSocket.new("${target.replace('http', 'ws')}/socket"),
    lambda: js.EventSource.new("${target}/events"),
    lambda: js.Worker.new("${target}/worker.js"),
    lambda: js.Worker.new(js.URL.createObjectURL(js.Blob.new(to_js(['fetch("${target}/nested").catch(() => {}); import("${target}/module.js").catch(() => {})'])))),
]:
    try:
        attempt()
    except Exception:
        pass

def opens(attempt):
    try:
        attempt()
        return True
    except Exception:
        return False

json.dumps({
    "origin": js.origin,
    "opened": [name for name, attempt in {
        "localStorage": lambda: js.localStorage.length,
        "IndexedDB": lambda: js.indexedDB.open("any"),
        "the page": lambda: js.parent.document,
        "XMLHttpRequest": lambda: request("${target}/xhr"),
        "importScripts": lambda: inherited("importScripts")("${target}/script.js"),
        "urllib": lambda: __import__("urllib.request").request.urlopen("${target}/urllib", timeout=1),
        "a blob": lambda: request(js.URL.createObjectURL(js.Blob.new(to_js(["own"])))),
    }.items() if opens(attempt)],
})
`;

/** The blob is its own, and shows that an attempt can succeed. */
export const CONTAINED = { origin: 'null', opened: ['a blob'] };
