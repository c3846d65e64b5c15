import { useEffect, useRef, useState } from 'preact/hooks';
import { useStore } from '../state/store.ts';
import { theme } from '../state/theme.ts';
import type { Plot } from './draw-chart.ts';

export function DailyChart({ title, ...plot }: Plot & { title: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const colours = useStore(theme);
  const [hasFailed, setFailed] = useState(false);
  useEffect(() => {
    const element = canvas.current!;
    // The script is gone if the server has stopped or been upgraded since the page was loaded.
    const drawn = import('./draw-chart.ts').then(
      ({ drawChart }) => drawChart(element, plot),
      () => setFailed(true),
    );
    return () => void drawn.then((chart) => chart?.destroy());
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
      {hasFailed && <p class="muted">The chart could not be loaded. Reload the page to try again.</p>}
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
