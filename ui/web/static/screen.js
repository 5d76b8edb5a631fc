// One connection's picture of a session, drawn by xterm.js.

import { $, el } from './dom.js';
import { Unicode11Addon } from './vendor/addon-unicode11.js';
import { Terminal } from './vendor/xterm.js';
import './xterm-styles.js';

const frame = $('screen');
const dark = matchMedia('(prefers-color-scheme: dark)');
const variable = (name) => getComputedStyle(frame).getPropertyValue(`--${name}`).trim();
const fontFamily = variable('mono');
const smallestFont = 10;
const usualFont = () => (frame.offsetWidth < 600 ? 12 : 14);
const scrollbar = 14;

function theme() {
  const [red, green, yellow, blue, magenta, cyan] = ['bad', 'good', 'asking', 'working', 'accent', 'cyan'].map(variable);
  return {
    red, green, yellow, blue, magenta, cyan,
    brightRed: red, brightGreen: green, brightYellow: yellow, brightBlue: blue, brightMagenta: magenta, brightCyan: cyan,
    background: variable('sunken'), foreground: variable('text'), cursor: variable('text'), selectionBackground: `${magenta}55`,
  };
}

const ruler = new OffscreenCanvas(1, 1).getContext('2d');

/** sizeToFill returns how many cells fill the panel, measured as xterm.js does. */
export function sizeToFill(fontSize = usualFont()) {
  ruler.font = `${fontSize}px ${fontFamily}`;
  const { width, fontBoundingBoxAscent: above, fontBoundingBoxDescent: below } = ruler.measureText('W');
  const height = Math.ceil((above + below) * devicePixelRatio) / devicePixelRatio;
  const side = (cells) => Math.min(Math.max(Math.floor(cells), 2), 1000);
  return { cols: side((frame.offsetWidth - scrollbar - 1) / width), rows: side((frame.offsetHeight - 1) / height) };
}

let newest; // it takes the place of the one that shows once it has been painted
let showing;

export class Screen {
  #terminal;
  #element = el('div.painting');
  #end; // how far the panel was last scrolled to keep the text's end in sight

  /** With a keyboard, {type, release}, the screen takes keys. */
  constructor(keyboard) {
    if (newest !== showing) newest.#dispose();
    newest = this;
    const terminal = new Terminal({
      fontFamily, theme: theme(), scrollback: 10000, disableStdin: !keyboard, allowProposedApi: true,
      minimumContrastRatio: 4.5, // the agent chose its colours for another background
      windowOptions: { setWinSizeChars: true },
      linkHandler: { activate: (_, url) => window.confirm(`Open this link from the agent?\n\n${new URL(url).href}`) && open(url, '_blank', 'noopener') },
    });
    this.#terminal = terminal;
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = '11';
    terminal.parser.registerOscHandler(52, () => true); // the clipboard is not the agent's
    terminal.parser.registerCsiHandler({ final: 't' }, ([operation, rows, cols]) => {
      if (operation === 8) {
        terminal.resize(cols, rows);
        this.#fit();
      }
      return true;
    });
    frame.append(this.#element);
    terminal.open(this.#element);
    terminal.onRender(() => this.#follow());
    terminal.attachCustomKeyEventHandler((event) => !terminal.options.disableStdin && this.#passes(event, keyboard));
    this.#scrollByTouch();
    if (keyboard) {
      terminal.onData((text) => keyboard.type(new TextEncoder().encode(text)));
      terminal.onBinary((text) => keyboard.type(Uint8Array.from(text, (c) => c.charCodeAt(0))));
      terminal.focus();
    }
  }

  static clear() {
    for (const screen of new Set([newest, showing])) screen?.#dispose();
    newest = showing = undefined;
  }

  static fit() {
    showing?.#fit();
  }

  static {
    dark.addEventListener('change', () => {
      if (showing) showing.#terminal.options.theme = theme();
    });
  }

  write(output, drawn) {
    this.#terminal.write(output, () => {
      if (this === newest && this !== showing) {
        showing?.#dispose();
        showing = this;
        this.#element.className = '';
      }
      drawn();
    });
  }

  press(key) {
    const arrow = /^\x1b\[[A-D]$/.test(key) && this.#terminal.modes.applicationCursorKeysMode;
    this.#terminal.input(arrow ? key.replace('[', 'O') : key);
  }

  freeze() {
    this.#terminal.options.disableStdin = true;
  }

  #dispose() {
    const focused = this.#element.contains(document.activeElement);
    this.#terminal.dispose();
    this.#element.remove();
    if (focused && newest !== this) newest.#terminal.focus();
  }

  #passes(event, keyboard) {
    const release = event.ctrlKey && event.key === ']';
    const newline = event.shiftKey && event.key === 'Enter';
    if (!release && !newline) return true;
    event.preventDefault();
    if (event.type === 'keydown' && release) keyboard.release();
    if (event.type === 'keydown' && newline) this.press('\x1b\r'); // agents take it for a line break, where Enter would submit
    return false;
  }

  /** fit shrinks the text until the session's width fits, as far as it stays legible. */
  #fit() {
    let size = usualFont();
    while (size > smallestFont && sizeToFill(size).cols < this.#terminal.cols) size -= 0.5;
    this.#terminal.options.fontSize = size;
    this.#end = undefined;
    this.#follow();
  }

  #follow() {
    if (this !== showing || frame.scrollTop < this.#end - 1) return; // the user has scrolled up
    const { rows, buffer: { active } } = this.#terminal;
    let used = rows;
    while (used > active.cursorY + 1 && !active.getLine(active.baseY + used - 1).translateToString().trim()) used--;
    frame.scrollTop = (this.#element.offsetHeight * used) / rows - frame.clientHeight;
    this.#end = frame.scrollTop;
  }

  // xterm.js leaves touches alone. Past the panel's own ends, a drag moves through history.
  #scrollByTouch() {
    let from;
    this.#element.addEventListener('touchstart', (event) => { from = event.touches[0].clientY; }, { passive: true });
    this.#element.addEventListener('touchmove', (event) => {
      const rowHeight = this.#element.offsetHeight / this.#terminal.rows;
      const lines = Math.trunc((from - event.touches[0].clientY) / rowHeight);
      from -= lines * rowHeight;
      if (lines > 0 || frame.scrollTop <= 0) this.#terminal.scrollLines(lines);
    }, { passive: true });
  }
}
