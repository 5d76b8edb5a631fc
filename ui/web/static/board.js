// The board that the selected session shares with its group, or with its project.

import { act, connect, explain, pathOf } from './api.js';
import { $, ask, attempt, dotted, el, fill, option } from './dom.js';
import { rows } from './rows.js';

let row;
let socket;
let retry;

export function show(next) {
  const same = next?.id === row?.id && next?.unreachable === row?.unreachable;
  if (next?.id !== row?.id) fill($('board-columns'));
  row = next;
  if (!same) follow();
}

function follow() {
  clearTimeout(retry);
  socket?.close();
  if (row && !row.unreachable) socket = connect(pathOf(row, 'board/events'), draw, () => { retry = setTimeout(follow, 1000); });
}

const change = (target, fields) => act(target, 'board', fields);

function draw({ error, hint, group, tasks, notes, locks }) {
  if (error) return void fill($('board-columns'), el('p.empty', {}, explain({ error, hint })));
  const finished = (task) => task.state === 'done' || task.state === 'dropped';
  const unfinished = new Set(tasks.filter((task) => !finished(task)).map((task) => task.id));
  const cards = (chosen) => tasks.filter(chosen).map((task) => card(task, unfinished, group));
  const column = (title, items) => el('section', {}, el('h3', {}, `${title} · ${items.length}`), ...items);
  const focused = document.activeElement.id;
  fill($('board-columns'),
    column('Open', cards((task) => task.state === 'open')),
    column('Claimed', cards((task) => task.state === 'claimed')),
    column('Finished', cards(finished).reverse()),
    notes.length && column('Notes', notes.map((note) => el('article', {}, noteView(note))).reverse()),
    locks.length && column('Locked paths', locks.map((lock) => el('article', {}, el('code', {}, lock.path), el('small', {}, lock.owner.name)))));
  if (focused) $(focused)?.focus({ preventScroll: true });
}

const noteView = ({ by, at, text }) => el('p', {}, el('b', { title: new Date(at).toLocaleString() }, `${by}: `), text);

function card(task, unfinished, group) {
  const target = row;
  const blockers = (task.after ?? []).filter((id) => unfinished.has(id)).map((id) => `#${id}`).join(', ');
  const button = (label, action) => el('button', {
    id: `task-${task.id}-${label.replace(/\W/, '').toLowerCase()}`, onclick: (event) => attempt(action, event.target),
  }, label);
  const doing = (verb) => () => change(target, { verb, task: task.id });
  return el('article', {},
    el('h4', {}, el('small', {}, `#${task.id} `), task.title),
    dotted(el('small'), task.state === 'dropped' && 'dropped', task.owner?.name, !task.owner && task.assigned && `for ${task.assigned.name}`,
      blockers && unfinished.has(task.id) && el('span.asking', {}, `after ${blockers}`)),
    task.detail && el('p', {}, task.detail),
    ...(task.notes ?? []).map(noteView),
    task.result && el('p.good', {}, task.result),
    unfinished.has(task.id) && el('footer', {},
      task.owner ? button('Release', doing('release')) : button('Assign…', () => assign(target, task, group)),
      button('Done', doing('done')), button('Drop', doing('drop'))));
}

function assign(target, task, group) {
  // The server knows which sessions share a project, and refuses another.
  const members = [...rows.values()].filter((other) => other.host === target.host && other.group === target.group);
  const select = $('assign').querySelector('select');
  fill(select, ...members.map((member) => option(member.id.split(':').at(-1), member.name))).selectedIndex = members.findIndex(({ id }) => id === target.id);
  fill($('assign-title'), `Assign #${task.id} in ${group}`);
  ask($('assign'), () => change(target, { verb: 'assign', task: task.id, to: select.value }));
}

$('board-add').onsubmit = (event) => {
  event.preventDefault();
  const { text } = event.target.elements;
  attempt(async () => {
    await change(row, event.submitter.value === 'note' ? { verb: 'note', text: text.value } : { verb: 'add', title: text.value });
    text.value = '';
  }, event.submitter);
};
