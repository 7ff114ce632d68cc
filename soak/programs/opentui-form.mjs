// A field with a debounced search, which shows an error on Enter. OpenTUI runs on Bun.
import { createCliRenderer, InputRenderable, TextRenderable } from '@opentui/core';

const renderer = await createCliRenderer();
const field = new InputRenderable(renderer, { width: 30, placeholder: 'Name' });
const results = new TextRenderable(renderer, { content: 'No results yet' });
const size = new TextRenderable(renderer, { content: `${renderer.width} by ${renderer.height}` });
for (const part of [field, results, size]) renderer.root.add(part);

let debounce;
field.on('input', (value) => {
  clearTimeout(debounce);
  debounce = setTimeout(() => (results.content = `Results for ${value}`), 150);
});
field.on('enter', () => (results.content = 'Error: refused'));
renderer.on('resize', (width, height) => (size.content = `${width} by ${height}`));
field.focus();
