// The server: see docs/web.md.

import { toast } from './dom.js';

/** takeToken moves a token out of the address bar, and reports whether there was one. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return false;
  localStorage.setItem('token', token.replace(/\W/g, ''));
  history.replaceState(null, '', '/');
  return true;
}

const token = () => localStorage.getItem('token') ?? '';

// The keys of requests that got no response. Asked again, the server then does each only once.
// Words that are typed anew are a new request, even if they are the same.
const unanswered = new Map();
addEventListener('input', () => unanswered.clear());

export const explain = ({ error, hint }) => [error, hint].filter(Boolean).join('\n');

/** call makes a request, and shows the notices that a change comes back with. */
export async function call(method, path, fields) {
  const body = JSON.stringify(fields);
  const request = `${method} ${path} ${body}`;
  const key = unanswered.get(request) ?? crypto.randomUUID();
  let response, result;
  try {
    response = await fetch(`/api/${path}`, { method, body, headers: { Authorization: `Bearer ${token()}`, 'Idempotency-Key': key } });
    result = await response.json();
  } catch {
    if (fields && method === 'POST') unanswered.set(request, key);
    throw new Error('roost web did not answer\nTry again once it is back.');
  }
  unanswered.delete(request);
  if (!response.ok) throw Object.assign(new Error(explain(result)), result, { status: response.status });
  if (method !== 'GET') result.notices?.forEach((notice) => toast(notice));
  return result;
}

export const pathOf = (row, rest) => `sessions/${encodeURIComponent(row.id)}${rest ? `/${rest}` : ''}`;
export const act = (row, verb, fields) => call('POST', pathOf(row, verb), fields);

// The server speaks every few seconds, so this much silence is a lost connection.
const silence = 15000;

/** connect opens a WebSocket. After its close method, neither handler is called. */
export function connect(path, onMessage, onLost) {
  const socket = new WebSocket(`ws://${location.host}/api/${path}`, ['roost', `token.${token()}`]);
  let timer;
  const close = () => {
    clearTimeout(timer);
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
  const lose = (code) => {
    close();
    onLost(code);
  };
  const listen = () => {
    clearTimeout(timer);
    timer = setTimeout(lose, silence);
  };
  const early = []; // what is sent while it opens
  socket.onopen = () => early.splice(0).forEach((data) => socket.send(data));
  socket.binaryType = 'arraybuffer';
  socket.onclose = (event) => lose(event.code);
  socket.onmessage = ({ data }) => {
    listen();
    if (data !== '{}') onMessage(typeof data === 'string' ? JSON.parse(data) : new Uint8Array(data));
  };
  listen();
  const send = (data) => {
    if (socket.readyState === WebSocket.CONNECTING) early.push(data);
    else if (socket.readyState === WebSocket.OPEN) socket.send(data);
  };
  return { close, send };
}
