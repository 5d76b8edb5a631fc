// What the agent asks, with a button for each choice.

import { act } from './api.js';
import { $, attempt, el, fill } from './dom.js';

// A press this soon after a dialog took another's place was meant for the other.
const readTime = 400;

let shown;

export function show(row) {
  const asks = row?.state === 'needs-input' && !row.unreachable && Boolean(row.question || row.choices.length);
  const key = asks && JSON.stringify([row.id, row.dialog, row.question, row.subject, row.choices]);
  if (key === shown) return;
  shown = key;
  $('question').hidden = !asks;
  if (!asks) return void fill($('choices'));
  fill($('question-text'), row.question);
  fill($('subject'), row.subject);
  const buttons = row.choices.map((text, i) => {
    const onclick = () => attempt(() => act(row, 'answer', { choice: i + 1, dialog: row.dialog }), buttons[i]);
    return el('button', { onclick, disabled: true }, el('kbd', {}, i + 1), text);
  });
  fill($('choices'), ...buttons);
  setTimeout(() => buttons.forEach((button) => { button.disabled = false; }), readTime);
}
