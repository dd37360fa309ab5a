// Each view turns one answer of the server into elements.
import { count, hint, html, millis, rate, visible } from './dom.js';
import { graph } from './graph.js';

export function summary(live) {
  const facts = { Role: live.role, Tick: count(live.tick), Players: count(live.playerCount), Entities: count(live.entities) };
  return Object.entries(facts).map(([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value)));
}

export function players(live, chosen, choose) {
  const row = (id, name, ...details) =>
    html('button', { class: 'player', 'data-key': `player ${id}`, 'aria-pressed': id === chosen, click: () => choose(id) },
      html('span', { class: 'id' }, id ? String(id) : '∗'),
      html('bdi', {}, visible(name) || 'no name'),
      html('small', {}, details.filter(Boolean).join(' · ')));
  return [
    row(0, 'The server', 'everything'),
    ...live.players.map((p) =>
      row(p.id, p.name, p.state, p.version && `version ${p.version}`,
        rate(p.rate), p.rtt && millis(p.rtt), p.loss >= 0.001 && `${(100 * p.loss).toFixed(1)}% lost`)),
  ];
}

export function world(page, chosen, choose) {
  if (page.entities.length === 0) return hint(page.next ? 'Nothing so far. The next page looks further.' : 'No entities match.');
  const button = (entity, item, kind, hidden, ...content) => html('button', {
    class: hidden ? `${kind} unseen` : kind,
    title: hidden ? 'Hidden from this player' : undefined,
    'data-key': `${entity} ${item}`,
    'aria-pressed': chosen?.entity === entity && chosen.item === item,
    click: () => choose({ entity, item }),
  }, content);
  return html('table', {},
    html('thead', {}, html('tr', {}, ['Entity', 'Owner', 'Components and pairs'].map((title) => html('th', {}, title)))),
    html('tbody', {}, page.entities.map((e) => html('tr', {},
      html('td', {}, button(e.entity, '', 'entity', e.hidden, e.label)),
      html('td', { class: 'owner' }, e.owner ? String(e.owner) : '–'),
      html('td', {},
        e.items.map((item) => button(e.entity, item.name, 'item', item.hidden,
          html('b', {}, visible(item.name)), item.value && html('bdi', {}, item.value))),
        e.more && html('small', {}, 'and more'))))));
}

export function filters(page, player) {
  if (page.nodes.length === 0) return hint('No filter is in use.');
  return html('div', { class: 'drawing' }, graph(page.nodes, (trace) => player !== 0 && !trace.relative, 80));
}

function step({ check, passed, text, filter, parent }) {
  return html('li', { class: passed ? 'step passed' : 'step failed' },
    html('p', {}, html('b', {}, `${passed ? '✓' : '✕'} ${check}`), html('span', {}, visible(text))),
    filter && html('div', { class: 'drawing' }, graph([filter], () => true, 18)),
    parent && html('ol', {}, step(parent)));
}

export function explanation(x) {
  return [
    html('p', { class: x.sent ? 'outcome passed' : 'outcome failed' }, x.summary),
    x.fault && html('p', { class: 'outcome failed' }, visible(x.fault)),
    html('ol', {}, x.steps.map(step)),
  ];
}

// pages steps through results. starts has where each page so far began, and is never empty.
export function pages(starts, next, go) {
  const button = (label, to) =>
    html('button', { 'data-key': label, 'data-to': to, disabled: to ? undefined : '', click: () => go(to) }, label);
  return starts.length > 1 || next ? [
    button('Previous', starts.length > 1 && starts.slice(0, -1)),
    html('span', {}, `Page ${starts.length}`),
    button('Next', next && [...starts, next]),
  ] : [];
}
