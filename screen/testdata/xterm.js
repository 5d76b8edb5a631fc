// Replays streams in xterm.js for xterm_test.go. Reads [{Cols, Rows, Pieces}] as
// JSON, and writes a description of the screen after each piece, as describe does there.
const load = require("module").createRequire(require("path").resolve(process.env.ROOST_XTERM, "x"));
const { Terminal } = load("@xterm/headless");
const { Unicode11Addon } = load("@xterm/addon-unicode11");

const colour = (mode, value) => (mode ? mode | value : 0);

function describe(term) {
  const buffer = term.buffer.active;
  let out = "";
  for (let y = 0; y < term.rows; y++) {
    const row = buffer.getLine(buffer.baseY + y);
    let pen = "0,0,0";
    for (let x = 0; x < term.cols; x++) {
      const c = row.getCell(x);
      if (c.getWidth() === 0) continue;
      const flags = [c.isBold(), c.isDim(), c.isItalic(), c.isBlink(), c.isInverse(), c.isInvisible(), c.isStrikethrough(), c.isOverline(),
        c.isUnderline()].reduce((all, on, bit) => all | (on ? 1 << bit : 0), 0);
      const style = [colour(c.getFgColorMode(), c.getFgColor()), colour(c.getBgColorMode(), c.getBgColor()), flags].join();
      if (style !== pen) out += `{${(pen = style)}}`;
      out += c.getChars() || " ";
    }
    out += "\n";
  }
  return `${out}cursor ${Math.min(buffer.cursorX, term.cols - 1)},${buffer.cursorY}\n`;
}

// Logical lines show whether soft wraps stayed soft, in history too.
function logicalLines(term) {
  const buffer = term.buffer.normal;
  let out = "";
  for (let y = 0; y < buffer.length; y++) {
    const wraps = y + 1 < buffer.length && buffer.getLine(y + 1).isWrapped;
    out += buffer.getLine(y).translateToString(true) + (wraps ? "" : "\n");
  }
  return out.replace(/ +\n/g, "\n").replace(/\n+$/, "\n");
}

(async () => {
  const results = [];
  for (const { Cols, Rows, Pieces } of JSON.parse(require("fs").readFileSync(0))) {
    const term = new Terminal({ cols: Cols, rows: Rows, scrollback: 10000, allowProposedApi: true, logLevel: "off" });
    term.loadAddon(new Unicode11Addon());
    term.unicode.activeVersion = "11";
    const Screens = [];
    for (const piece of Pieces) {
      await new Promise((done) => term.write(Buffer.from(piece ?? "", "base64"), done));
      Screens.push(describe(term));
    }
    results.push({ Screens, Lines: logicalLines(term) });
    term.dispose();
  }
  process.stdout.write(JSON.stringify(results));
})();
