/** Given the share of a file that has been sent, from 0 to 1. */
type Listener = (share: number) => void;

const listeners = new WeakMap<File, Listener>();

/** Tells `listener` how the next upload of this file goes, whichever of the console's clients makes it. */
export function watchUpload(file: File, listener: Listener): void {
  listeners.set(file, listener);
}

/** `fetch` can't tell how much it has sent, so a file that is watched goes by XMLHttpRequest. */
export function fetchWithProgress(url: string, init: RequestInit): Promise<Response> {
  const { method = 'POST', headers, body, signal } = init;
  const file = body instanceof FormData && body.get('file');
  const listener = file instanceof File && listeners.get(file);
  if (!listener) return fetch(url, init);

  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, url);
    new Headers(headers).forEach((value, name) => request.setRequestHeader(name, value));
    request.upload.onprogress = ({ loaded, total }) => listener(total ? loaded / total : 0);
    request.onload = () => resolve(new Response(request.responseText || null, { status: request.status }));
    request.onerror = request.onabort = () => reject(new TypeError('The upload was cut off.'));
    signal?.addEventListener('abort', () => request.abort());
    request.send(body as FormData);
  });
}
