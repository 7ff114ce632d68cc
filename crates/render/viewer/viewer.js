// The list of steps, the scrubber and the keys.
/* global Display, byId, element */

/** Playback skips what is longer of a pause. */
const LONGEST_PAUSE = 1000;
const SIGNS = { passed: '✓', failed: '✕', unfinished: '…', marker: '◆' };

async function load() {
  const data = JSON.parse(byId('data').textContent);
  if (typeof data !== 'string') return data;
  const packed = new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

const [{ title, status, notes, steps }, frames, windows, lines, looks, outlines] = await load();
const display = new Display({ windows, lines, looks, outlines });
const lastFrame = frames.length - 1;
const failure = steps.findLastIndex((step) => step.outcome === 'failed');
/** `side` is set while the screen is the chosen step's own. */
const state = { frame: 0, step: -1, side: undefined, playback: undefined };

const seconds = (time) => `${(time / 1000).toFixed(3)} s`;
const span = (time) => (time < 1000 ? `${Math.round(time)} ms` : `${(time / 1000).toFixed(1)} s`);

function render(next) {
  byId('steps').children[state.step]?.setAttribute('aria-selected', false);
  Object.assign(state, next);
  const [step, item] = [steps[state.step], byId('steps').children[state.step]];
  item?.setAttribute('aria-selected', true);
  item?.scrollIntoView({ block: 'nearest' });
  byId('steps').setAttribute('aria-activedescendant', item?.id ?? '');
  for (const side of ['before', 'after']) {
    byId(side).disabled = !step;
    byId(side).setAttribute('aria-pressed', state.side === side);
  }
  byId('chosen').textContent = byId('chosen').title = step?.title ?? '';
  byId('site').textContent = step?.site ?? '';
  byId('error').textContent = step?.error ?? '';
  byId('error').hidden = !step?.error;
  byId('scrubber').value = state.frame;
  byId('position').textContent = `${seconds(frames[state.frame][0])} · ${state.frame + 1} / ${frames.length}`;
  // A match is there only afterwards, but a click is aimed at what was there before.
  const marked = state.side === 'after' || (state.side === 'before' && step.sends);
  display.show(frames[state.frame], marked && step.area?.y >= 0 ? step.area : undefined);
}

function choose(step, side = 'after') {
  if (!steps[step]) return;
  pause();
  render({ step, side, frame: steps[step][side] });
}

function seek(wanted) {
  const frame = Math.max(0, Math.min(lastFrame, wanted));
  render({ frame, side: undefined, step: steps.findLastIndex((step) => step.before < frame) });
}

function scrub(frame) {
  pause();
  seek(frame);
}

function play() {
  if (state.frame === lastFrame) seek(0);
  byId('play').textContent = 'Pause';
  let [previous, credit] = [performance.now(), 0];
  const gapAfter = (frame) => Math.min(LONGEST_PAUSE, frames[frame + 1][0] - frames[frame][0]);
  const advance = (now) => {
    credit += (now - previous) * byId('speed').value;
    previous = now;
    let { frame } = state;
    while (frame < lastFrame && credit >= gapAfter(frame)) credit -= gapAfter(frame++);
    if (frame !== state.frame) seek(frame);
    if (frame === lastFrame) pause();
    else state.playback = requestAnimationFrame(advance);
  };
  state.playback = requestAnimationFrame(advance);
}

function pause() {
  cancelAnimationFrame(state.playback);
  state.playback = undefined;
  byId('play').textContent = 'Play';
}

const togglePlayback = () => (state.playback ? pause() : play());

function listStep(step, index) {
  const item = element(
    'li',
    step.outcome,
    element('span', 'outcome', SIGNS[step.outcome]),
    element('span', 'name', step.title),
    element('span', 'time duration', step.duration === null ? '' : span(step.duration)),
    element('span', 'site', step.site?.split('/').at(-1) ?? ''),
    element('span', 'time start', `at ${seconds(step.start)}`),
  );
  Object.assign(item, { id: `step-${index}`, role: 'option', title: step.title, onclick: () => choose(index) });
  item.firstChild.ariaLabel = step.outcome;
  byId('steps').append(item);
  const tick = element('i', step.outcome);
  tick.style.left = `${(100 * step.after) / Math.max(1, lastFrame)}%`;
  byId('ticks').append(tick);
}

const KEYS = new Map([
  ['ArrowUp', () => choose(state.step - 1)],
  ['ArrowDown', () => choose(state.step + 1)],
  ['ArrowLeft', () => scrub(state.frame - 1)],
  ['ArrowRight', () => scrub(state.frame + 1)],
  ['Home', () => scrub(0)],
  ['End', () => scrub(lastFrame)],
  [' ', togglePlayback],
  ['b', () => choose(state.step, 'before')],
  ['a', () => choose(state.step, 'after')],
  ['f', () => choose(failure)],
]);

document.addEventListener('keydown', (event) => {
  const action = KEYS.get(event.key);
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target === byId('speed')) return;
  event.preventDefault();
  action();
});
byId('before').onclick = () => choose(state.step, 'before');
byId('after').onclick = () => choose(state.step, 'after');
byId('play').onclick = togglePlayback;
byId('scrubber').oninput = (event) => scrub(event.target.valueAsNumber);
byId('scrubber').max = lastFrame;

byId('command').textContent = byId('command').title = title;
byId('status').textContent = status;
byId('notes').append(...notes.map((note) => element('li', '', note)));
byId('no-steps').hidden = steps.length > 0;
steps.forEach(listStep);
if (failure >= 0) choose(failure);
else if (steps.at(-1)?.after === lastFrame) choose(steps.length - 1);
else seek(lastFrame);
