// The app that the examples test: an Ink form, whose handlers close over state as most do.
import { Box, render, Text, useApp, useInput } from 'ink';
import SelectInput from 'ink-select-input';
import TextInput from 'ink-text-input';
import { createElement as h, useEffect, useState } from 'react';

const SIZES = ['small', 'medium', 'large'];
const TOPPINGS = ['basil', 'olives', 'onion'];

function Checkboxes({ onSubmit }) {
  const [cursor, setCursor] = useState(0);
  const [chosen, setChosen] = useState([]);
  useInput((input, key) => {
    const item = TOPPINGS[cursor];
    if (key.downArrow) setCursor((cursor + 1) % TOPPINGS.length);
    else if (input === ' ') setChosen(chosen.includes(item) ? chosen.filter((it) => it !== item) : [...chosen, item]);
    else if (key.return) onSubmit(chosen);
  });
  return TOPPINGS.map((item, index) =>
    h(Text, { key: item, inverse: index === cursor }, `[${chosen.includes(item) ? 'x' : ' '}] ${item}`),
  );
}

function Form() {
  const { exit } = useApp();
  const [draft, setDraft] = useState('');
  const [name, setName] = useState();
  const [size, setSize] = useState();
  const [toppings, setToppings] = useState();
  useEffect(() => void (toppings && exit()), [toppings]);

  if (toppings) return h(Text, { color: 'green' }, `Order: ${name}/${size}/${toppings.join('+')}.`);
  const items = SIZES.map((value) => ({ label: value, value }));
  const [label, field] =
    name === undefined
      ? ['Name:', h(TextInput, { value: draft, onChange: setDraft, onSubmit: () => setName(draft) })]
      : size === undefined
        ? ['Size:', h(SelectInput, { items, onSelect: (item) => setSize(item.value) })]
        : ['Toppings:', h(Checkboxes, { onSubmit: setToppings })];
  return h(
    Box,
    { flexDirection: 'column', borderStyle: 'round', paddingX: 1, width: 40 },
    h(Text, { bold: true }, label),
    field,
  );
}

render(h(Form));
