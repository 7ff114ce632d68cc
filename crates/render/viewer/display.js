// Draws frames. The page runs this and viewer.js as one module. A program's text only ever becomes text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export class Display {
  static #CELL_WIDTHS = { least: 5, most: 11 };
  #film;
  #shown = [];
  #cols = 0;

  constructor(film) {
    this.#film = film;
    byId('grid').addEventListener('mousemove', (event) => this.#inspect(event));
    byId('grid').addEventListener('mouseleave', () => this.#stopInspecting());
    new ResizeObserver(() => this.#fit()).observe(byId('stage'));
  }

  /** `area` is a box of cells to mark. */
  show([, windowNumber, cursor, lines], area) {
    const { cols, title, background, cursor: cursorColor } = this.#film.windows[windowNumber];
    const screen = byId('screen');
    // Rows that stay the same keep their nodes, and with them the selection.
    while (screen.children.length > lines.length) screen.lastChild.remove();
    lines.forEach((line, y) => {
      if (y >= this.#shown.length) screen.append(this.#row(line));
      else if (line !== this.#shown[y]) screen.children[y].replaceWith(this.#row(line));
    });
    const resized = cols !== this.#cols || lines.length !== this.#shown.length;
    [this.#shown, this.#cols] = [lines, cols];
    if (resized) this.#fit();
    screen.style.width = Display.#cells(cols);
    byId('title').textContent = title;
    byId('size').textContent = `${cols}×${lines.length}`;
    byId('glass').style.background = background;
    byId('cursor').className = cursor?.[2] ?? '';
    byId('cursor').style.setProperty('--cursor', cursorColor);
    Display.#place('cursor', cursor && { x: cursor[0], y: cursor[1] });
    Display.#place('mark', area);
    this.#stopInspecting();
  }

  #row(line) {
    const runs = this.#film.lines[line].map((run) => this.#run(run));
    return element('div', '', ...(runs.length > 0 ? runs : [element('br')]));
  }

  #run([look, text, width]) {
    const { ink, paper, bold, italic, lines } = this.#film.looks[look];
    const outline = Object.hasOwn(this.#film.outlines, text) && this.#film.outlines[text];
    const span = element('span', Display.#isCluster(text) ? 'cluster' : '', text);
    Object.assign(span.style, {
      width: Display.#cells(width),
      color: outline ? 'transparent' : ink,
      backgroundColor: paper,
      backgroundImage: [...lines, ...(outline ? [[outline, ink]] : [])].map(Display.#image).join(),
      fontWeight: bold ? 'bold' : '',
      fontStyle: italic ? 'italic' : '',
    });
    return span;
  }

  #fit() {
    const { clientWidth, clientHeight } = byId('stage');
    const { least, most } = Display.#CELL_WIDTHS;
    const frame = { width: 50, height: 44 };
    const fitting = Math.min(
      (clientWidth - frame.width) / this.#cols,
      (clientHeight - frame.height) / this.#shown.length / 2,
    );
    byId('grid').style.setProperty('--cell', `${Math.max(least, Math.min(most, Math.floor(fitting)))}px`);
  }

  #inspect({ clientX, clientY }) {
    const { left, top, width, height } = byId('screen').getBoundingClientRect();
    const x = Math.floor(((clientX - left) / width) * this.#cols);
    const y = Math.floor(((clientY - top) / height) * this.#shown.length);
    if (x < 0 || x >= this.#cols || !(y in this.#shown)) return this.#stopInspecting();
    let [start, character, style] = [0, ' ', ''];
    for (const [look, text, cells] of this.#film.lines[this.#shown[y]]) {
      if (x >= start && x < start + cells) {
        [character, style] = [Display.#isCluster(text) ? text : text[x - start], this.#film.looks[look].description];
      }
      start += cells;
    }
    Display.#place('hover', { x, y });
    byId('cell').textContent = `(${x}, ${y}) ${JSON.stringify(character)} ${style || 'no style'}`;
  }

  #stopInspecting() {
    Display.#place('hover');
    byId('cell').textContent = '';
  }

  static #isCluster = (text) => /[^ -~]/.test(text);

  static #cells = (count) => `calc(${count} * var(--cell))`;

  static #image([path, color]) {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 20" fill="${color}">${path}</svg>`;
    return `url("data:image/svg+xml,${encodeURIComponent(svg)}")`;
  }

  static #place(id, box) {
    byId(id).hidden = !box;
    if (!box) return;
    const { x, y, width = 1, height = 1 } = box;
    const [left, top, across, down] = [x, 2 * y, width, 2 * height].map(Display.#cells);
    Object.assign(byId(id).style, { left, top, width: across, height: down });
  }
}
