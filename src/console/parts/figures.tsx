import { number } from './numbers.ts';

export interface Figure {
  label: string;
  value?: number;
  note?: string;
}

export function Figures({ figures }: { figures: Figure[] }) {
  return (
    <dl class="figures">
      {figures.map(({ label, value, note }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            <b>{value === undefined ? '–' : number(value)}</b> {note}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** A bar that is `share` full, from 0 to 1. The figure itself always stands beside it. */
export function Bar({ share }: { share: number }) {
  return (
    <span class="bar" aria-hidden="true">
      <span style={{ width: `${share * 100}%` }} />
    </span>
  );
}
