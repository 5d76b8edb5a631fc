// A driven session's way into the agent's own interface, and back.

import { act } from './api.js';
import { $, attempt, fill, toast } from './dom.js';

let row;

export function show(next) {
  row = next;
  const taken = row?.state === 'native';
  $('native').hidden = !taken && !(row?.driven && row.alive);
  if ($('native').hidden) return;
  fill($('native-text'), taken ? 'A person has taken it over, with' : 'For its own interface, run');
  const command = `roost attach --native ${row.id}`;
  if ($('native-command').textContent !== command) fill($('native-command'), command);
  $('hand-back').hidden = !taken;
}

$('hand-back').onclick = () => attempt(() => act(row, 'resume'), $('hand-back'));
$('native-copy').onclick = () => attempt(async () => {
  await navigator.clipboard.writeText($('native-command').textContent);
  toast('Copied');
});
