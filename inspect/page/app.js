// The page's state, and the loop that asks the server about it.
import { byID, hint, html, millis, rate, show, visible } from './dom.js';
import { plot } from './plot.js';
import * as views from './views.js';

const refreshEvery = 500; // ms

const inNewRoom = { player: 0, chosen: null, starts: [0], playerStarts: [0] };
const state = { room: '', tab: 'world', search: '', hidden: false, frozen: false, ...inNewRoom };

let round = new AbortController();
let timer;
let pressed = false; // replacing a button between press and release would lose the click

async function get(name, query, signal) {
  const response = await fetch(`api/${name}?${new URLSearchParams({ room: state.room, player: state.player, ...query })}`, { signal });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

function change(changes) {
  Object.assign(state, changes);
  if (changes.starts) byID('content').scrollTo(0, 0);
  refresh();
}

async function refreshRooms(signal) {
  const rooms = await get('rooms', {}, signal);
  if (!rooms.includes(state.room)) Object.assign(state, inNewRoom, { room: rooms[0] ?? '' });
  const select = byID('room');
  show('room', rooms.map((room) => html('option', { value: room }, visible(room))));
  if (document.activeElement !== select) select.value = state.room;
  byID('room-label').hidden = !rooms.some(Boolean);
  if (rooms.length === 0) throw new Error('no room is open');
}

async function refreshLive(signal) {
  const live = await get('live', { from: state.playerStarts.at(-1) }, signal);
  show('summary', views.summary(live));
  show('plot-time', plot(live.time, live, millis));
  show('plot-components', plot(live.components, live, rate));
  show('plot-players', plot(live.byPlayer, live, rate));
  byID('estimated').hidden = !live.estimated;
  show('players', views.players(live, state.player, (player) => change({ player, starts: state.starts.slice(0, 1) })));
  show('player-pages', views.pages(state.playerStarts, live.next, (playerStarts) => change({ playerStarts })));
}

async function refreshContent(signal) {
  const page = await get(state.tab, { from: state.starts.at(-1), search: state.search, hidden: state.hidden }, signal);
  show('content', state.tab === 'world'
    ? views.world(page, state.chosen, (chosen) => change({ chosen }))
    : views.filters(page, state.player));
  show('content-pages', views.pages(state.starts, page.next, (starts) => change({ starts })));
}

async function refreshExplanation(signal) {
  if (!state.player) return show('explanation', hint('Choose a player on the left, and then an entity or a component.'));
  if (!state.chosen) return show('explanation', hint('Click an entity or a component to learn why this player sees it, or does not.'));
  try {
    show('explanation', views.explanation(await get('explain', state.chosen, signal)));
  } catch (error) {
    if (error.status !== 404) throw error;
    show('explanation', hint(error.message));
  }
}

// refresh drops the answers to an earlier state, which may still be on their way.
async function refresh() {
  clearTimeout(timer);
  round.abort();
  round = new AbortController();
  const { signal } = round;
  let problem = '';
  try {
    await refreshRooms(signal);
    await Promise.all([refreshLive(signal), refreshContent(signal), refreshExplanation(signal)]);
  } catch (error) {
    problem = error.message;
  }
  if (signal.aborted) return;
  Object.assign(byID('error'), { textContent: problem, hidden: !problem });
  timer = setTimeout(poll, refreshEvery);
}

// poll asks nothing while nobody is looking, so that the server stops sampling.
function poll() {
  if (state.frozen || pressed || document.hidden) timer = setTimeout(poll, refreshEvery);
  else refresh();
}

function search() {
  const text = byID('search').value.trim();
  const index = /^(\d{1,9})(v\d+)?$/.exec(text);
  change(index ? { search: '', starts: [Number(index[1])] } : { search: text, starts: [0] });
}

function chooseTab({ target }) {
  if (!target.dataset.tab) return;
  for (const tab of byID('tabs').children) tab.ariaPressed = tab === target;
  byID('world-tools').hidden = target.dataset.tab !== 'world';
  byID('search').value = '';
  change({ tab: target.dataset.tab, search: '', starts: [0] });
}

byID('room').addEventListener('change', ({ target }) => change({ ...inNewRoom, room: target.value }));
byID('tabs').addEventListener('click', chooseTab);
byID('search').addEventListener('input', search);
byID('hidden').addEventListener('change', ({ target }) => change({ hidden: target.checked, starts: state.starts.slice(0, 1) }));
byID('freeze').addEventListener('click', ({ target }) => { target.ariaPressed = state.frozen = !state.frozen; });
for (const name of ['pointerdown', 'pointerup', 'pointercancel']) {
  addEventListener(name, ({ target }) => { pressed = name === 'pointerdown' && target.closest('button') !== null; });
}
refresh();
