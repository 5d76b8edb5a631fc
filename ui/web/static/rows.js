// The sessions' rows, kept up to date, and the words for them.

import { call, connect } from './api.js';
import { $, el, fill } from './dom.js';

/** By id. A row that changes is a new object. */
export const rows = new Map();

/** The other machines: {name, up, problem}. */
export let machines = [];

let userHome = '';

/** follow calls onChange after each change, and reconnects for as long as the page is open. */
export function follow(onChange) {
  connect('events', (change) => {
    if (change.all) {
      rows.clear();
      machines = [];
      setOffline('');
    }
    machines = change.machines ?? machines;
    for (const row of change.rows ?? []) rows.set(row.id, row);
    for (const id of change.removed ?? []) rows.delete(id);
    onChange();
  }, async () => {
    setOffline('The connection to roost web is lost. Reconnecting…');
    // A WebSocket does not say why it was refused.
    const refused = await call('GET', 'choices').then(() => false, (error) => error.status === 401);
    if (refused) setOffline('This page needs its token. Open the whole address that roost web printed.');
    setTimeout(follow, 1000, onChange);
  });
}

function setOffline(why) {
  fill($('offline'), why).hidden = !why;
  document.body.classList.toggle('stale', Boolean(why));
}

/** choicesIn returns what a session in dir can be started with. */
export async function choicesIn(dir) {
  const choices = await call('GET', `choices?${new URLSearchParams({ dir })}`);
  userHome = choices.home;
  return choices;
}

export const shortPath = (path) => (userHome && `${path}/`.startsWith(`${userHome}/`) ? `~${path.slice(userHome.length)}` : path);
export const stateName = (row) => row.state.replace('-', ' ');

export function stateBadge(element, row) {
  element.classList.add('badge');
  element.dataset.state = row.state;
  return fill(element, stateName(row));
}

export const agentOf = (row) => [row.profile || 'job', modelOf(row), row.thinking].filter(Boolean).join(' ');
export const dirOf = (row) => (row.host ? row.dir : shortPath(row.dir));

// A driven agent says which model it runs. Until it has, the one that was asked for is in doubt.
const modelOf = (row) => row.reportedModel ?? (row.driven && row.model ? `${row.model}?` : row.model);

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** usageOf returns the figures that a driven agent has given. */
export function usageOf({ context, tokens, cost }) {
  return [
    context && `${context.size ? `${Math.ceil((100 * context.used) / context.size)}%` : compact.format(context.used)} context`,
    tokens && `${compact.format(tokens.input + tokens.output)} tokens`,
    cost && (cost < 0.01 ? '<$0.01' : `$${cost.toFixed(2)}`),
  ];
}

export const lineCounts = ({ added = 0, removed = 0 }) => added + removed > 0
  && el('span.lines', {}, el('span.good', {}, `+${added}`), ' ', el('span.bad', {}, `−${removed}`));

export function duration(seconds) {
  const [unit, suffix] = [[86400, 'd'], [3600, 'h'], [60, 'm']].find(([unit]) => seconds >= unit) ?? [1, 's'];
  return Math.min(Math.floor(seconds / unit), 999) + suffix;
}

export function age(time, inSeconds) {
  const elapsed = Math.max(0, (Date.now() - Date.parse(time)) / 1000);
  return elapsed < 60 && !inSeconds ? 'now' : duration(elapsed);
}

/** summary returns what the user most needs to know of a row, that first. */
export function summary(row) {
  const part = (kind, text) => text && el(`span.${kind}`, {}, text);
  if (row.unreachable) return [`was ${stateName(row)}`, row.question || row.text];
  const problem = part('bad', row.problem);
  const waiting = row.unconfirmed ? part('bad', `${row.unconfirmed} unconfirmed`) : part('accent', row.queued && `${row.queued} queued`);
  if (row.state === 'needs-input') return [problem, part('asking', row.question || row.text), row.subject, waiting];
  if (row.state === 'failed') return [problem, waiting, part('bad', row.exitCode && `exit ${row.exitCode}`), part('bad', row.text)];
  return [problem, waiting, part('asking', row.state === 'working' && row.stillSince && 'its screen is still'), row.text || row.tool];
}
