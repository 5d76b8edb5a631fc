// The dialog that starts an agent. What was typed stays until a session has started with it.

import { call } from './api.js';
import { $, ask, fill, option, submitOnEnter } from './dom.js';
import { linkTo } from './list.js';
import { choicesIn, dirOf, machines, rows, shortPath } from './rows.js';

const form = $('launch').querySelector('form');
const fields = form.elements;
let choices;
let loads = 0;
let worktreeChosen = false;

export function open() {
  offer(fields.host, [option('', 'this one'), ...machines.map(({ name }) => option(name, name))], '');
  $('launch-host').hidden = !machines.length;
  ask($('launch'), start);
  load();
}

/** load offers what the directory's settings hold, and keeps what was chosen where it can. */
async function load() {
  const host = fields.host.value;
  const dir = host ? '' : fields.dir.value.trim();
  const used = [...rows.values()].filter((row) => row.host === host && !row.worktree).map(dirOf);
  fill($('dirs'), ...[...new Set(used)].map((path) => option(path)));
  const output = form.querySelector('output');
  const mine = ++loads;
  const loaded = await choicesIn(dir).catch((error) => void fill(output, error.message));
  if (!loaded || mine !== loads) return;
  choices = loaded;
  if (choices.notices) fill(output, choices.notices.join('\n'));
  if (!dir) fields.dir.placeholder = host ? '~' : shortPath(choices.dir);
  // Another machine has its own agents and presets, so there this one's profiles are only suggestions.
  const profiles = choices.profiles.toSorted((a, b) => b.installed - a.installed)
    .map(({ name, installed }) => option(name, installed || host ? name : `${name} (not installed)`));
  offer(fields.profile, host ? [option('', 'its default'), ...profiles] : profiles, host ? '' : choices.defaultProfile);
  offer(fields.preset, [option('', 'none'), ...Object.keys(host ? {} : choices.presets).map((name) => option(name, name))], '');
  if (!worktreeChosen) fields.worktree.checked = !host && choices.worktree;
  describeProfile();
}

function offer(select, options, otherwise) {
  const chosen = select.value;
  fill(select, ...options).value = options.some(({ value }) => value === chosen) ? chosen : otherwise;
}

function describeProfile() {
  const profile = choices.profiles.find(({ name }) => name === fields.profile.value) ?? {};
  fill($('launch-models'), ...(profile.models ?? []).map((model) => option(model.id, model.description)));
  for (const [field, takes, preset] of [[fields.model, profile.takesModel, profile.defaultModel], [fields.thinking, profile.takesThinking]]) {
    field.disabled = !takes;
    field.placeholder = takes ? preset ?? 'default' : 'not offered';
    if (!takes) field.value = '';
  }
}

// Each attempt has a worktree, whatever the box says.
function describeFanout() {
  fields.worktree.closest('label').hidden = Boolean(fields.fanout.value.trim());
}

async function start() {
  const launch = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));
  const fanout = launch.fanout.split(/[\s,]+/).filter(Boolean);
  const started = await call('POST', 'sessions', { ...launch, fanout, worktree: worktreeChosen && !fanout.length ? fields.worktree.checked : null });
  fields.task.value = fields.name.value = fields.fanout.value = '';
  describeFanout();
  location.hash = linkTo((started.rows?.[0] ?? started).id);
}

fields.worktree.onchange = () => { worktreeChosen = true; };
fields.fanout.oninput = describeFanout;
fields.dir.onchange = fields.host.onchange = load;
fields.profile.onchange = () => {
  fields.model.value = fields.thinking.value = fields.preset.value = ''; // another agent has other models
  describeProfile();
};
fields.preset.onchange = () => {
  const preset = choices.presets[fields.preset.value] ?? {};
  fields.profile.value = preset.profile ?? fields.profile.value;
  fields.model.value = preset.model ?? '';
  fields.thinking.value = preset.thinking ?? '';
  fields.worktree.checked = preset.worktree ?? fields.worktree.checked;
  worktreeChosen ||= 'worktree' in preset;
  describeProfile();
};
submitOnEnter(fields.task);
