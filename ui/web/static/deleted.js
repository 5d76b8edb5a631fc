// Deleted sessions: bringing them back, and discarding them for good.

import { call } from './api.js';
import { $, attempt, confirm, dotted, el, fill, toast } from './dom.js';
import { linkTo } from './list.js';
import { age, agentOf, lineCounts } from './rows.js';

const pathOf = (id) => `deleted/${encodeURIComponent(id)}`;
const restore = (id) => call('POST', `${pathOf(id)}/restore`);

/** offerUndo tells of sessions that have just been deleted. */
export function offerUndo(text, ids) {
  const undo = el('button', {
    onclick: () => attempt(async () => {
      for (const id of ids) await restore(id);
      if (ids.length === 1) location.hash = linkTo(ids[0]);
    }),
  }, 'Undo');
  toast(text, { action: undo });
}

export function open() {
  fill($('deleted-rows'), el('p.empty', {}, 'Looking…'));
  $('deleted').showModal();
  load();
}

async function load() {
  fill($('deleted').querySelector('output'));
  const rows = await call('GET', 'deleted').catch(report);
  if (rows) fill($('deleted-rows'), ...rows.map(item), !rows.length && el('p.empty', {}, 'Nothing has been deleted.'));
}

const report = ({ message }) => void fill($('deleted').querySelector('output'), message);

function item(row) {
  const bringBack = (event) => attempt(async () => {
    await restore(row.id);
    $('deleted').close();
    location.hash = linkTo(row.id);
  }, event.target, report);
  const discard = () => confirm(`Discard “${row.name}” for good?`, 'Its work goes too, merged or not. This cannot be undone.', 'Discard', async () => {
    await call('DELETE', pathOf(row.id));
    load();
  });
  const ago = row.deletedAt && age(row.deletedAt);
  return el('article', {},
    el('div', {}, el('h4', {}, row.name), dotted(el('small'), ago === 'now' ? 'just now' : ago && `${ago} ago`, lineCounts(row), row.host, agentOf(row), row.branch)),
    el('button.quiet', { type: 'button', onclick: discard }, 'Discard…'),
    el('button.restore', { type: 'button', onclick: bringBack }, 'Restore'));
}

$('deleted-open').onclick = open;
