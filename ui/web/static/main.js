// Joins the parts: the address names the selected session, and keys stand for buttons.

import { takeToken } from './api.js';
import { $, el, fill } from './dom.js';
import * as launch from './launch.js';
import * as list from './list.js';
import { choicesIn, follow, rows } from './rows.js';
import * as session from './session.js';

const selected = () => new URLSearchParams(location.hash.slice(1)).get('session');

function route() {
  if (takeToken()) location.reload();
  session.show(rows.get(selected()));
  list.select(selected());
}

function go(id) {
  if (!id) return;
  history.replaceState(null, '', list.linkTo(id));
  route();
  list.focus();
}

function back() {
  history.replaceState(null, '', '/');
  route();
  list.focus();
}

const press = (id) => () => $(id).closest('[hidden]') || $(id).click();

const bindings = [
  [['j', 'ArrowDown'], 'Next session', () => go(list.neighbour(1))],
  [['k', 'ArrowUp'], 'Previous session', () => go(list.neighbour(-1))],
  [['a'], 'Next session that needs input', () => go(list.nextAsking())],
  [['/'], 'Filter', () => $('filter').focus()],
  [['n'], 'New agent', launch.open],
  [['r'], 'Reply: Enter sends, Shift+Enter breaks the line', () => $('reply-text').focus()],
  [[...'123456789'], 'Answer with that choice', (key) => $('session').hidden || $('choices').children[key - 1]?.click(), ['1…9']],
  [['t'], 'Terminal', press('tab-terminal')],
  [['d'], 'Changes', press('tab-diff')],
  [['b'], 'Board', press('tab-board')],
  [['c'], 'Take control: Ctrl+] releases it', press('control')],
  [['m'], 'Change model', press('model-open')],
  [['x'], 'Stop', press('stop')],
  [['g'], 'Merge, from its changes', press('merge-open')],
  [['f'], 'Compare its fan-out', press('compare-open')],
  [['u'], 'Deleted sessions', press('deleted-open')],
  [['Escape'], 'Leave a field, or close the session', back],
  [['?'], 'These keys', press('help-open')],
];

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (document.querySelector('dialog[open]') || $('menu').matches(':popover-open') || event.target.closest('.controlled')) return;
  // A read-only terminal is a field too: whoever has just lost control may still be typing.
  const field = event.target.matches('input, textarea, select');
  if (field && (event.key === 'Escape' || (event.target === $('filter') && event.key === 'Enter'))) {
    event.preventDefault();
    list.focus();
  } else if (!field) {
    const action = bindings.find(([keys]) => keys.includes(event.key))?.[2];
    if (!action || (event.repeat && /\d/.test(event.key))) return;
    event.preventDefault();
    action(event.key);
  }
}

const keyNames = { ArrowDown: '↓', ArrowUp: '↑', Escape: 'Esc' };
fill($('help-keys'), ...bindings.flatMap(([keys, help, , shown = keys]) => [
  el('dt', {}, ...shown.map((key) => el('kbd', {}, keyNames[key] ?? key))), el('dd', {}, help),
]));

$('help-open').onclick = () => $('help').showModal();
$('launch-open').onclick = launch.open;
$('back').onclick = back;
addEventListener('keydown', onKey);
addEventListener('hashchange', route);

takeToken();
await choicesIn('').catch(() => {}); // for the user's home, without which paths show in full
list.select(selected());
follow(() => {
  list.render();
  list.showMachines();
  session.show(rows.get(selected()));
});
