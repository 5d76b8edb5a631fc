// What a session has changed since its base.

import { call, pathOf } from './api.js';
import { $, arrange, dotted, el, fill } from './dom.js';
import { comment, merge } from './review.js';
import { lineCounts, rows } from './rows.js';

// Past this many lines, files start folded. One file shows them a page at a time.
const pageLines = 2000;

let asked; // what the row said when its diff was last asked for
let shownId;
let files = new Map(); // by path: {patch, element}

export async function show(row) {
  const state = row && [row.id, row.state, row.unreachable, row.added, row.removed].join();
  if (state === asked) return;
  asked = state;
  if (row?.id !== shownId) {
    shownId = row?.id;
    files = new Map();
    say('Comparing…');
  }
  if (!row) return;
  const diff = await call('GET', pathOf(row, 'diff')).catch((error) => ({ error }));
  if (state !== asked) return;
  if (!diff.files?.length) return say(diff.error?.message ?? 'Nothing has changed.');
  let room = pageLines;
  files = new Map(diff.files.map((file) => {
    const old = files.get(file.path);
    const lines = (file.added ?? 0) + (file.removed ?? 0) + 1;
    const fits = lines <= room;
    if (fits) room -= lines;
    return [file.path, old?.patch === file.patch ? old : { patch: file.patch, element: fileView(row, file, old?.element.open ?? fits) }];
  }));
  $('diff-bar').hidden = false;
  dotted($('diff-total'), `${files.size} ${files.size === 1 ? 'file' : 'files'} since ${diff.base.slice(0, 8)}`, lineCounts(diff));
  $('merge-open').hidden = !row.worktree || !diff.into;
  $('merge-open').onclick = () => merge(rows.get(row.id), diff.into);
  arrange($('diff-files'), [...files.values()].map(({ element }) => element));
}

function say(text) {
  $('diff-bar').hidden = true;
  fill($('diff-files'), el('p.empty', {}, text));
}

function fileView(row, file, open) {
  const notes = [file.status !== 'modified' && file.status, file.binary && 'binary', file.mode && `mode ${file.mode}`];
  const body = el('div.hunks');
  const details = el('details', { open },
    el('summary', {}, el('code', {}, file.from && `${file.from} → `, file.path), el('small', {}, notes.filter(Boolean).join(', ')), lineCounts(file)), body);
  const draw = () => details.open && !body.firstChild && drawPage(body, numbered(file.patch), (line) => comment(row, file.path, line));
  details.ontoggle = draw;
  draw();
  return details;
}

function drawPage(body, lines, choose) {
  for (let n = 0; n < pageLines; n++) {
    const { value, done } = lines.next();
    if (done) return;
    const number = el('span', value.number && { title: 'Comment on this line', onclick: () => choose(value) }, value.number);
    body.append(el(`div.${value.kind}`, {}, number, el('code', {}, value.text)));
  }
  const more = el('button', { onclick: () => { more.remove(); drawPage(body, lines, choose); } }, 'Show more');
  body.append(more);
}

/** numbered yields a patch's hunks, each line with its number in the file that has it. */
function* numbered(patch) {
  let before, after;
  for (const text of patch.split(/\r?\n/)) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      yield { kind: 'hunk', text };
    } else if (text.startsWith('diff ')) {
      before = undefined; // a file that changed its type has two patches
    } else if (before === undefined || !text) {
      continue;
    } else if (text[0] === '+') {
      yield { kind: 'added', text, number: after++ };
    } else if (text[0] === '-') {
      yield { kind: 'removed', text, number: before++ };
    } else if (text[0] === ' ') {
      before++;
      yield { kind: 'kept', text, number: after++ };
    } else {
      yield { kind: 'hunk', text };
    }
  }
}
