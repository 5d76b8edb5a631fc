// The rows in their groups. A row is drawn again only when it changes.

import { $, arrange, dotted, el, fill } from './dom.js';
import { age, agentOf, dirOf, lineCounts, machines, rows, stateName, summary, usageOf } from './rows.js';

const titles = ['Pinned', 'Needs input', 'Working', 'Ready', 'Completed', 'Unreachable'];
const ranks = { 'needs-input': 1, working: 2, native: 2, ready: 3 };
const rank = (row) => (row.unreachable ? 5 : row.pinned ? 0 : ranks[row.state] ?? 4);

const headings = titles.map(() => el('h2'));
const items = new Map(); // by id
let shown = []; // items, top to bottom
let selected;

export const linkTo = (id) => `#${new URLSearchParams({ session: id })}`;

function paint(item, row) {
  const detail = [row.host, agentOf(row), row.group, row.branch || dirOf(row), ...usageOf(row)];
  Object.assign(item, {
    row,
    place: Date.parse(rank(row) === 4 ? row.changedAt : row.createdAt),
    words: [row.id, row.name, row.state, row.text, row.question, row.subject, row.dir, ...detail].join(' ').toLowerCase(),
    age: el('span.age'),
  });
  item.link.dataset.state = row.unreachable ? 'unreachable' : row.state;
  item.link.classList.toggle('unread', Boolean(row.unread));
  item.link.classList.toggle('ended', !row.alive || Boolean(row.unreachable));
  fill(item.link,
    el('span.glyph', { role: 'img', ariaLabel: stateName(row) }), el('span.name', {}, row.name), item.age,
    dotted(el('span.text'), ...summary(row)), dotted(el('span.detail'), lineCounts(row), ...detail));
  tick(item);
}

function tick({ row, age: label }) {
  setText(label, age(row.changedAt, row.state === 'working' && !row.unreachable));
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function render() {
  for (const id of items.keys()) if (!rows.has(id)) items.delete(id);
  for (const [id, row] of rows) {
    if (!items.has(id)) items.set(id, { link: el('a.row', { href: linkTo(id), tabIndex: -1 }) });
    if (items.get(id).row !== row) paint(items.get(id), row);
  }
  const words = $('filter').value.toLowerCase().split(/\s+/);
  shown = [...items.values()]
    .filter((item) => words.every((word) => item.words.includes(word)))
    .sort((a, b) => rank(a.row) - rank(b.row) || b.place - a.place);
  arrange($('rows'), titles.flatMap((title, i) => {
    const links = shown.filter((item) => rank(item.row) === i).map((item) => item.link);
    setText(headings[i], `${title} · ${links.length}`);
    return links.length ? [headings[i], ...links] : [];
  }));
  $('no-rows').hidden = shown.length > 0;
  setText($('no-rows'), rows.size ? 'No session matches.' : 'No sessions yet.');
  mark();
  count();
}

/** mark shows the selection, and makes it the list's one stop for Tab. */
function mark() {
  const stop = shown.find((item) => item.row.id === selected) ?? shown[0];
  for (const item of shown) {
    const current = String(item.row.id === selected);
    if (item.link.ariaCurrent !== current) item.link.ariaCurrent = current;
    if (item.link.tabIndex < 0 === (item === stop)) item.link.tabIndex = item === stop ? 0 : -1;
  }
}

function count() {
  const all = [...rows.values()].filter((row) => !row.unreachable);
  const parts = [['needs-input', 'need you'], ['working', 'working'], ['failed', 'failed'], ['done', 'done']].flatMap(([state, words]) => {
    const n = all.filter((row) => row.state === state).length;
    const part = el('span', {}, `${n} ${n === 1 ? words.replace('need', 'needs') : words}`);
    part.dataset.state = state;
    return n ? [part] : [];
  });
  if (parts.map((part) => part.textContent).join('') !== $('counts').textContent) fill($('counts'), ...parts);
  const unseen = all.filter((row) => row.state === 'needs-input' || (row.unread && row.state !== 'working')).length;
  document.title = unseen ? `(${unseen}) roost` : 'roost';
}

export function showMachines() {
  const problems = machines.flatMap((machine) => machine.problem?.replace('\nhint: ', '; ') ?? []).join('\n');
  if (problems !== $('machines').textContent) fill($('machines'), problems);
}

export function select(id) {
  selected = id;
  mark();
  items.get(id)?.link.scrollIntoView({ block: 'nearest' });
}

export const focus = () => $('rows').querySelector('[tabindex="0"]')?.focus();

/** neighbour returns the id of the row that is by rows from the selection, or with none of the first. */
export function neighbour(by) {
  const at = shown.findIndex((item) => item.row.id === selected);
  return shown[at < 0 ? 0 : at + by]?.row.id;
}

/** nextAsking returns the id of the next row that needs input, going round. */
export function nextAsking() {
  const asking = shown.map((item) => item.row).filter((row) => row.state === 'needs-input' && !row.unreachable);
  return asking[(asking.findIndex((row) => row.id === selected) + 1) % asking.length]?.id;
}

$('filter').oninput = render;
setInterval(() => document.hidden || shown.forEach(tick), 1000);
