// What can be done with a session's changes: a comment on a line, and a merge.

import { act } from './api.js';
import { $, ask, attempt, fill, submitOnEnter, toast } from './dom.js';

const box = $('comment').querySelector('textarea');

export function comment(row, path, { kind, number, text }) {
  fill($('comment-title'), `Comment on ${path}:${number}`);
  fill($('comment-line'), text);
  ask($('comment'), async () => {
    const { held } = await act(row, 'comment', { path, line: number, removed: kind === 'removed', quote: text.slice(1), text: box.value });
    box.value = '';
    toast(held ? `Queued: ${held}` : 'Sent');
  });
}

export function merge(row, into) {
  const handOver = $('hand-over');
  handOver.hidden = true;
  fill($('merge-title'), `Merge “${row.name}” into ${into}?`);
  $('merge').querySelector('form').reset();
  ask($('merge'), async ({ message }) => {
    const { commit } = await act(row, 'merge', { message: message.value }).catch((error) => {
      handOver.hidden = !error.conflicts;
      handOver.onclick = () => attempt(async () => {
        await act(row, 'hand-over', { into, conflicts: error.conflicts });
        $('merge').close();
        toast('The agent has been asked to resolve it. Merge again when it is done.');
      }, handOver, ({ message }) => fill($('merge').querySelector('output'), message));
      throw error;
    });
    toast(commit ? `Merged into ${into} as ${commit.slice(0, 8)}` : `Nothing to merge into ${into}`);
  });
}

submitOnEnter(box);
