import { html, svg, visible } from './dom.js';

const height = 100;

// ceiling returns the least of 1, 2, 5, 10, 20… that is not below most.
function ceiling(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return [1, 2, 5, 10].map((step) => step * power).find((top) => top >= most);
}

// plot draws series that end now, on an axis of so many periods, with their last values as the legend.
export function plot(series, { periods, seconds }, unit) {
  const top = ceiling(Math.max(0, ...series.flatMap((s) => s.values)) || 10);
  const points = ({ values }) =>
    values.map((v, i) => `${periods - values.length + i},${height * (1 - v / top)}`).join(' ');
  return [
    html('div', { class: 'plot' },
      svg('svg', { viewBox: `0 0 ${periods - 1} ${height}`, preserveAspectRatio: 'none', 'aria-hidden': true },
        [0, height / 2, height].map((y) => svg('line', { x1: 0, x2: periods - 1, y1: y, y2: y })),
        series.map((s, i) => svg('polyline', { class: `series-${i}`, points: points(s) })).reverse()),
      html('span', { class: 'top' }, unit(top)),
      html('span', { class: 'middle' }, unit(top / 2)),
      html('span', { class: 'bottom' }, '0'),
      html('span', { class: 'span' }, `last ${seconds} s`)),
    html('ul', { class: 'legend' }, series.map((s, i) =>
      html('li', { class: `series-${i}` },
        html('bdi', {}, visible(s.name)), html('b', {}, s.values.length ? unit(s.values.at(-1)) : '–')))),
  ];
}
