// The reply box, with a draft for each session, and the replies that wait.

import { act, call, pathOf } from './api.js';
import { $, attempt, el, fill, submitOnEnter } from './dom.js';

const box = $('reply-text');
const sending = new Set(); // ids
let row;
let listed; // the state of the queue that was last asked for

const draftKey = (id) => `draft ${id}`;

export function show(next) {
  const other = next?.id !== row?.id;
  row = next;
  if (!row) return;
  if (other) {
    box.value = sessionStorage.getItem(draftKey(row.id)) ?? '';
    fill($('replies'));
    listed = undefined;
  }
  box.placeholder = row.alive ? 'Reply…' : 'Reply, and resume it…';
  $('reply').hidden = !row.alive && !row.profile; // a reply would run a job again
  $('reply-later').hidden = row.state !== 'working' || !row.profile;
  $('queue').hidden = !row.held && !row.unconfirmed;
  $('clear-draft').hidden = !row.draft;
  fill($('held'), row.held && `${row.queued} queued: ${row.held}`);
  $('reply-send').disabled = box.readOnly = sending.has(row.id);
  if (other) grow();
  listQueue();
}

function grow() {
  box.style.height = '';
  if (box.value) box.style.height = `${box.scrollHeight + 2}px`;
}

/** send keeps the text until the session has stored it. */
async function send(afterTurn) {
  const target = row;
  if (!box.value.trim() || sending.has(target.id)) return;
  sending.add(target.id);
  show(row);
  await attempt(async () => {
    await act(target, 'send', { text: box.value, afterTurn });
    sessionStorage.removeItem(draftKey(target.id));
    if (row?.id === target.id) box.value = '';
    grow();
  });
  sending.delete(target.id);
  show(row);
}

async function listQueue() {
  const target = row;
  const state = [row.queued, row.unconfirmed, row.held].join();
  if (state === listed) return;
  listed = state;
  const replies = $('queue').hidden ? [] : await call('GET', pathOf(target, 'replies')).catch(() => []);
  if (state === listed && target.id === row?.id) fill($('replies'), ...replies.map((reply) => queued(target, reply)));
}

function queued(target, { seq, text, state }) {
  const button = (label, method, fields) => el('button.quiet', {
    onclick: (event) => attempt(() => call(method, pathOf(target, `replies/${seq}`), fields), event.target),
  }, label);
  const doubtful = state === 'unconfirmed';
  return el('li', {},
    doubtful && el('b.bad', {}, 'May not have arrived:'), el('span', {}, text.slice(0, 300)),
    doubtful && button('Send again', 'PUT', { text }), button('Cancel', 'DELETE'));
}

box.oninput = () => {
  grow();
  sessionStorage.setItem(draftKey(row.id), box.value);
};
submitOnEnter(box);
$('reply').onsubmit = (event) => {
  event.preventDefault();
  send(false);
};
$('reply-later').onclick = () => send(true);
$('clear-draft').onclick = () => attempt(() => act(row, 'clear'), $('clear-draft'));
