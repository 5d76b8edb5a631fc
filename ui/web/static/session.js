// The selected session: its heading, its actions and its views.

import { act, call, pathOf } from './api.js';
import * as board from './board.js';
import { offerUndo } from './deleted.js';
import * as diff from './diff.js';
import { $, ask, attempt, confirm, dotted, fill, option, toast } from './dom.js';
import * as fanout from './fanout.js';
import * as native from './native.js';
import * as question from './question.js';
import * as reply from './reply.js';
import { agentOf, choicesIn, dirOf, stateBadge, usageOf } from './rows.js';
import * as terminal from './terminal.js';

// Each view's show takes the row at every change, and nothing once it is out of sight.
const views = { terminal, diff, board };

let row;
let view = 'terminal';
let seen; // the alert that was last marked as read

/** show takes the selected row whenever any row has changed. */
export function show(next) {
  fanout.show(next);
  if (next === row) return;
  row = next;
  $('session').hidden = !row;
  $('welcome').hidden = Boolean(row);
  if (row) {
    heading();
    markRead();
  }
  native.show(row);
  question.show(row);
  reply.show(row);
  openView(view);
}

function heading() {
  fill($('name'), row.name);
  stateBadge($('state'), row);
  dotted($('facts'), row.host, agentOf(row), ...usageOf(row), row.group, row.branch, dirOf(row));
  fill($('tab-terminal'), row.driven && row.state !== 'native' ? 'Transcript' : 'Terminal');
  const problem = row.unreachable ? `${row.host} is out of reach, so this is as it was last seen` : row.problem;
  fill($('problem'), problem).hidden = !problem;
  fill($('pin'), row.pinned ? 'Unpin' : 'Pin');
  $('interrupt').hidden = row.state !== 'working';
  $('stop').hidden = !row.alive;
  $('resume').hidden = row.alive;
  $('model-open').hidden = !row.profile;
}

function markRead() {
  if (!row?.unread || document.hidden || seen === `${row.id} ${row.alerts}`) return;
  seen = `${row.id} ${row.alerts}`;
  call('PATCH', pathOf(row), { unread: false }).catch(() => { seen = undefined; });
}

function openView(name) {
  view = name;
  for (const [id, { show }] of Object.entries(views)) {
    $(id).hidden = id !== view;
    $(`tab-${id}`).ariaSelected = String(id === view);
    show(id === view ? row : undefined);
  }
}

// A dialog is about the session that it was opened for, whatever is selected by the time it is submitted.
const actions = {
  interrupt: (row) => act(row, 'interrupt'),
  resume: (row) => act(row, 'resume'),
  pin: (row) => call('PATCH', pathOf(row), { pinned: !row.pinned }),
  stop(row) {
    confirm(`Stop “${row.name}”?`, 'This ends the agent and all that it started. You can resume it later.', 'Stop', () => act(row, 'stop'));
  },
  remove(row) {
    confirm(`Delete “${row.name}”?`, 'This stops it, and takes away its worktree if it has one. You can restore both.', 'Delete', async () => {
      await call('DELETE', pathOf(row));
      offerUndo(`Deleted “${row.name}”`, [row.id]);
    });
  },
  'rename-open'(row) {
    $('rename').querySelector('input').value = row.name;
    ask($('rename'), (fields) => call('PATCH', pathOf(row), { name: fields.name.value }));
  },
  async 'model-open'(row) {
    const choices = await choicesIn(row.host ? '' : row.dir).catch(() => ({})); // any id can still be typed
    const profile = choices.profiles?.find(({ name }) => name === row.profile);
    const form = $('model').querySelector('form');
    form.reset();
    fill($('session-models'), ...(profile?.models ?? []).map((model) => option(model.id, model.description)));
    for (const name of ['model', 'thinking']) form.elements[name].placeholder = row[name] || "the agent's own";
    ask($('model'), async ({ model, thinking }) => {
      const { held } = await act(row, 'model', { model: model.value.trim(), thinking: thinking.value.trim() });
      toast(held ? `Set: ${held}` : 'Switched');
    });
  },
};

for (const [id, action] of Object.entries(actions)) $(id).onclick = () => attempt(() => action(row), $(id));
for (const id of Object.keys(views)) $(`tab-${id}`).onclick = () => openView(id);
$('menu').onclick = () => $('menu').hidePopover();
document.addEventListener('visibilitychange', markRead);
