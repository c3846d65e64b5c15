import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from 'chart.js';
import type { UsageReport, UsageTotals } from '../../usage/index.ts';

Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, Filler, Tooltip);

export interface Plot {
  type: 'line' | 'bar';
  days: UsageReport['days'];
  series: { field: keyof UsageTotals; label: string; colour: string }[];
}

const dayFormat = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

export function drawChart(canvas: HTMLCanvasElement, { type, days, series }: Plot): Chart {
  const { color, fontFamily } = getComputedStyle(canvas);
  Chart.defaults.color = color;
  Chart.defaults.font.family = fontFamily;
  const datasets = series.map(({ field, label, colour }) => ({
    label,
    data: days.map((day) => day[field]),
    borderColor: colour,
    backgroundColor: type === 'line' ? `${colour}26` : colour,
    fill: true,
  }));
  return new Chart(canvas, {
    type,
    data: { labels: days.map(({ day }) => dayFormat.format(new Date(day))), datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      elements: {
        line: { borderWidth: 2, cubicInterpolationMode: 'monotone' },
        point: { radius: 0 },
        bar: { borderRadius: 2 },
      },
      scales: {
        x: { grid: { display: false }, border: { display: false }, ticks: { maxTicksLimit: 6, maxRotation: 0 } },
        y: {
          beginAtZero: true,
          suggestedMax: 4,
          grid: { color: '#8882' },
          border: { display: false },
          ticks: { precision: 0, maxTicksLimit: 5 },
        },
      },
    },
  });
}
