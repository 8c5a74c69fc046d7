// Plays scripts on @xterm/headless, and prints its state after each step in the
// form that xterm_test.go gives a Screen's. Input: [{cols, rows, steps}] as JSON.
import { json } from 'node:stream/consumers';
import unicode from '@xterm/addon-unicode11';
import headless from '@xterm/headless';

const attributes = ['isBold', 'isDim', 'isItalic', 'isUnderline', 'isBlink', 'isInverse', 'isInvisible', 'isStrikethrough', 'isOverline'];

function styleOf(cell) {
  const attrs = attributes.reduce((bits, name, i) => bits | (cell[name]() ? 1 << i : 0), 0);
  return `{${attrs},${cell.getFgColor()},${cell.getBgColor()}}`;
}

function describeLine(line, cols) {
  let text = '';
  let style = '{0,-1,-1}';
  for (let x = 0; x < cols; x++) {
    const cell = line.getCell(x);
    if (cell.getWidth() === 0) continue;
    if (styleOf(cell) !== style) text += style = styleOf(cell);
    text += cell.getChars() || ' ';
  }
  return text.trimEnd();
}

function describe(terminal) {
  const buffer = terminal.buffer.active;
  const { modes } = terminal;
  const state = [];
  for (let y = 0; y < buffer.length; y++) {
    const line = buffer.getLine(y);
    state.push((line.isWrapped && y > 0 ? '+' : '|') + describeLine(line, terminal.cols));
  }
  state.push(`cursor ${buffer.cursorX},${buffer.cursorY} alternate ${buffer.type === 'alternate'}`);
  state.push([modes.applicationCursorKeysMode, modes.applicationKeypadMode, modes.bracketedPasteMode, modes.insertMode,
    modes.originMode, modes.wraparoundMode, modes.sendFocusMode, modes.mouseTrackingMode !== 'none'].join(' '));
  return state;
}

const results = [];
for (const { cols, rows, steps } of await json(process.stdin)) {
  const terminal = new headless.Terminal({ cols, rows, scrollback: 2000, allowProposedApi: true, logLevel: 'off' });
  terminal.loadAddon(new unicode.Unicode11Addon());
  terminal.unicode.activeVersion = '11';
  const states = [];
  terminal.onData((answer) => states.push([`answered ${answer}`]));
  await new Promise((done) => {
    for (const step of steps) {
      terminal.write(Buffer.from(step.output ?? '', 'base64'), () => {
        if (step.cols) terminal.resize(step.cols, step.rows);
        states.push(describe(terminal));
        if (step === steps.at(-1)) done();
      });
    }
  });
  results.push(states);
}
console.log(JSON.stringify(results));
