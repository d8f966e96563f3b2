// What module.test.js imports from Node and from command.js, for a browser. browsers.test.js serves
// this file in their place, and answers its requests.

/** The tests expect their answers at once, which only a synchronous request gives. */
function ask(path, body) {
  const request = new XMLHttpRequest();
  request.open("POST", path, false);
  request.send(body);
  if (request.status !== 200) throw new Error(`${path}: ${request.responseText}`);
  return request.responseText;
}

export const inCheckout = (path) => path;
export const sha256 = (...parts) => ask("sha256", new Blob(parts));
export const decodedHash = (...args) => ask("decoded-hash", JSON.stringify(args));

export function readFileSync(path, encoding) {
  const bytes = Uint8Array.from(atob(ask("file", path)), (letter) => letter.charCodeAt(0));
  return encoding ? new TextDecoder(encoding).decode(bytes) : bytes;
}

export async function* createReadStream(path, { highWaterMark = 1 << 16 } = {}) {
  const bytes = readFileSync(path);
  for (let at = 0; at < bytes.length; at += highWaterMark)
    yield bytes.subarray(at, at + highWaterMark);
}

function ok(holds, message = "an assertion failed") {
  if (!holds) throw new Error(message);
}

function matches(error, expected) {
  if (expected instanceof RegExp) return expected.test(String(error));
  if (expected.prototype instanceof Error) return error instanceof expected;
  if (typeof expected === "function") return expected(error);
  return Object.entries(expected).every(([key, value]) => error[key] === value);
}

function throws(body, expected, what = "") {
  try {
    body();
  } catch (error) {
    return ok(matches(error, expected), `${what} threw the wrong error: ${error}`);
  }
  ok(false, `${what} did not throw`);
}

const equal = (found, expected, what = "") =>
  ok(Object.is(found, expected), `${what} is ${found}, not ${expected}`);

export default {
  ok,
  equal,
  throws,
  deepEqual: (found, expected, what) =>
    equal(JSON.stringify(found), JSON.stringify(expected), what),
  rejects: (promise, expected, what = "") =>
    promise.then(
      () => ok(false, `${what} did not throw`),
      (error) => ok(matches(error, expected), `${what} threw the wrong error: ${error}`),
    ),
};

const tests = [];
export const test = (name, body) => tests.push({ name, body });

/** Runs module.test.js, and sends the server each test's name and error. */
export async function run() {
  const results = [];
  const attempt = async (name, body) => {
    try {
      await body();
      results.push({ name });
    } catch (error) {
      results.push({ name, error: `${error}\n${error.stack}` });
    }
  };
  await attempt("the module loads", async () => {
    await (await import("bitmirror")).init();
    await import("./module.test.js");
  });
  for (const { name, body } of tests) await attempt(name, body);
  ask("results", JSON.stringify(results));
}
