import { useEffect, useRef } from 'preact/hooks';
import { useStore } from '../state/store.ts';
import { theme } from '../state/theme.ts';
import type { Plot } from './draw-chart.ts';

export function DailyChart({ title, ...plot }: Plot & { title: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const colours = useStore(theme);
  useEffect(() => {
    const element = canvas.current!;
    const drawn = import('./draw-chart.ts').then(({ drawChart }) => drawChart(element, plot));
    return () => void drawn.then((chart) => chart.destroy());
  }, [JSON.stringify(plot), colours]);

  return (
    <section class="card panel">
      <h2>
        {title}
        {plot.series.map(({ label, colour }) => (
          <small class="legend" aria-hidden="true">
            <i style={{ background: colour }} /> {label}
          </small>
        ))}
      </h2>
      <div class="chart">
        {/* A screen reader gets the table in the canvas's place. */}
        <canvas ref={canvas}>
          <table>
            <tr>
              <th>Day (UTC)</th>
              {plot.series.map(({ label }) => (
                <th>{label}</th>
              ))}
            </tr>
            {plot.days.map((day) => (
              <tr>
                <th>{day.day}</th>
                {plot.series.map(({ field }) => (
                  <td>{day[field]}</td>
                ))}
              </tr>
            ))}
          </table>
        </canvas>
      </div>
    </section>
  );
}
