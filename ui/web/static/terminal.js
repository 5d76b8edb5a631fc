// The terminal panel. Control belongs to one connection: only a press asks for it, and it ends with that connection.

import { connect, pathOf } from './api.js';
import { $, el, fill, toast } from './dom.js';
import { Screen, sizeToFill } from './screen.js';

const ended = 1000;
const displaced = 4001;
const chunk = 32 << 10;

let row;
let link; // {socket, screen, control}
let retry;

export function show(next) {
  const same = next?.id === row?.id && next?.hostPid === row?.hostPid && next?.unreachable === row?.unreachable;
  if (next?.id !== row?.id) Screen.clear();
  row = next;
  if (!same) open(false);
}

function open(control) {
  clearTimeout(retry);
  link?.socket.close();
  link = undefined;
  showControl(control);
  if (!row || row.unreachable) return;
  const { cols, rows } = sizeToFill();
  const screen = new Screen(control && { type, release: toggleControl });
  const socket = connect(pathOf(row, control ? `terminal?control=${cols}x${rows}` : 'terminal'),
    (output) => screen.write(output, () => socket.send('{"ack":1}')),
    (code) => {
      link = undefined;
      screen.freeze();
      showControl(false);
      if (code === displaced) toast('Another viewer took control');
      else if (control && code !== ended) toast('The connection was lost, and control with it', { bad: true });
      if (code !== ended || row.alive) retry = setTimeout(open, code === displaced ? 0 : 700, false);
    });
  link = { socket, screen, control };
}

function showControl(control) {
  $('terminal').classList.toggle('controlled', control);
  $('keybar').hidden = !control;
  const live = row?.alive && !row.unreachable;
  $('control').hidden = !live;
  $('control').classList.toggle('primary', control);
  fill($('control'), control ? 'Release' : 'Take control');
  fill($('control-note'), live && (control ? 'You have control, and queued replies wait · Ctrl+] releases' : 'Read-only'));
}

function toggleControl() {
  open(!link?.control);
  if (!link.control) $('control').focus();
}

function type(bytes) {
  for (let at = 0; link?.control && at < bytes.length; at += chunk) link.socket.send(bytes.subarray(at, at + chunk));
}

let resizing;
new ResizeObserver(() => {
  Screen.fit();
  clearTimeout(resizing);
  resizing = setTimeout(() => link?.control && link.socket.send(JSON.stringify({ size: sizeToFill() })), 80);
}).observe($('screen'), { box: 'border-box' });

// The keys that a phone lacks. A press leaves the focus, and so the keyboard, with the terminal.
const keys = { Esc: '\x1b', Tab: '\t', '⇧Tab': '\x1b[Z', '^C': '\x03', '←': '\x1b[D', '↓': '\x1b[B', '↑': '\x1b[A', '→': '\x1b[C', '⏎': '\r' };
fill($('keybar'), ...Object.entries(keys).map(([label, key]) => el('button', {
  onmousedown: (event) => event.preventDefault(),
  onclick: () => link?.screen.press(key),
}, label)));

$('control').onclick = toggleControl;
