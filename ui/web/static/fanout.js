// The sessions that were given one task, side by side.

import { act, call, pathOf } from './api.js';
import { offerUndo } from './deleted.js';
import { $, confirm, dotted, el, fill } from './dom.js';
import { linkTo } from './list.js';
import { agentOf, duration, lineCounts, rows, stateBadge } from './rows.js';

const shownFiles = 6;
const shownLines = 10;

let row;
let asked; // what the rows said when the attempts were last asked for

/** show takes the selected row whenever any row has changed. */
export function show(next) {
  row = next;
  const attempts = row?.fanout ? [...rows.values()].filter(({ fanout, host }) => fanout === row.fanout && host === row.host) : [];
  $('fanout').hidden = attempts.length < 2;
  if ($('fanout').hidden) return void $('compare').close();
  fill($('fanout-text'), `One of ${attempts.length} attempts at this task`);
  if ($('compare').open) load(attempts.map(({ id, state, added, removed }) => [id, state, added, removed]).join());
}

async function load(state) {
  if (state === asked) return;
  asked = state;
  const cards = await call('GET', pathOf(row, 'compare')).then((attempts) => attempts.map(card), ({ message }) => [el('p.empty', {}, message)]);
  if (state !== asked) return;
  const focused = document.activeElement.id;
  fill($('attempts'), ...cards);
  if (focused) $(focused)?.focus({ preventScroll: true });
}

function card({ row, seconds, files, screen, problem }, i) {
  const changed = files ?? [];
  const look = () => {
    $('compare').close();
    location.hash = linkTo(row.id);
  };
  const keep = () => confirm(`Keep “${row.name}”?`, 'The other attempts are stopped and deleted. You can restore them.', 'Keep', async () => {
    const { removed } = await act(row, 'keep');
    look();
    offerUndo(`Deleted the other ${removed.length === 1 ? 'attempt' : 'attempts'}`, removed);
  });
  return el('article', {},
    el('header', {}, el('h4', {}, agentOf(row)), stateBadge(el('span'), row)),
    dotted(el('small'), duration(seconds), `${changed.length} ${changed.length === 1 ? 'file' : 'files'}`, lineCounts(row)),
    problem && el('p.note.bad', {}, problem),
    el('ul', {}, ...changed.slice(0, shownFiles).map((file) => el('li', {}, el('code', {}, file.path), lineCounts(file))),
      changed.length > shownFiles && el('li', {}, el('small', {}, `and ${changed.length - shownFiles} more`))),
    el('pre', {}, screen.split('\n').filter((line) => line.trim()).slice(-shownLines).join('\n')),
    el('footer', {},
      el('button', { id: `look-${i}`, type: 'button', onclick: look }, 'Open'), el('button', { id: `keep-${i}`, type: 'button', onclick: keep }, 'Keep…')));
}

$('compare-open').onclick = () => {
  asked = undefined;
  fill($('attempts'), el('p.empty', {}, 'Comparing…'));
  $('compare').showModal();
  show(row);
};
