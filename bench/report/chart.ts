import type { ByContender, Results } from '../results.ts';
import { median } from '../sample.ts';
import { callsOf, entrants, medianLatency, medianRate, readsOf, shown, titles } from './figures.ts';

interface Panel {
  heading: string;
  bars: [title: string, value: number][];
}

const panel = { width: 440, height: 174 };
const bar = { left: 110, longest: 260, pitch: 24, height: 16 };

function panelOf<T>(heading: string, results: ByContender<T>, figure: (of: T) => number): Panel {
  return { heading, bars: entrants(results).map(([title, result]) => [title, figure(result)]) };
}

/** Four bar charts, as SVG. Each has a linear scale from zero. */
export function chartOf({ fanOut, rest, firstSync, latency }: Results): string {
  const panels = [
    panelOf('Reads for a rotation with 1,000 readers (fewer is better)', fanOut, (runs) =>
      median(runs.map(readsOf)),
    ),
    panelOf('Backend calls in an interval at rest (fewer is better)', rest, callsOf),
    panelOf('First sync, objects a second (more is better)', firstSync, medianRate),
    panelOf('Rotation, ms; ESO with a reloader (less is better)', latency, medianLatency),
  ];
  const size = `0 0 ${2 * panel.width} ${2 * panel.height}`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${size}" font-family="sans-serif" font-size="13">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...panels.flatMap(draw),
    '</svg>\n',
  ].join('\n');
}

function draw({ heading, bars }: Panel, index: number): string[] {
  const most = Math.max(...bars.map(([, value]) => value)) || 1;
  const [x, y] = [(index % 2) * panel.width, Math.floor(index / 2) * panel.height];
  return [
    `<g transform="translate(${x} ${y})">`,
    `<text x="12" y="26" font-weight="bold">${heading}</text>`,
    ...bars.flatMap(([title, value], row) => {
      const top = 42 + row * bar.pitch;
      const width = Math.max(1, Math.round((value / most) * bar.longest));
      const fill = [titles.outrigger, titles.standalone].includes(title) ? '#0b6bcb' : '#9aa4ae';
      return [
        `<text x="12" y="${top + 13}">${title}</text>`,
        `<rect x="${bar.left}" y="${top}" width="${width}" height="${bar.height}" fill="${fill}"/>`,
        `<text x="${bar.left + width + 6}" y="${top + 13}">${shown(value)}</text>`,
      ];
    }),
    '</g>',
  ];
}
