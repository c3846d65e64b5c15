import { CircleX, TriangleAlert } from 'lucide-preact';
import type { PlacedFinding } from '../../server/console/review.ts';

export function SeverityIcon({ severity }: Pick<PlacedFinding, 'severity'>) {
  const Icon = severity === 'error' ? CircleX : TriangleAlert;
  return <Icon size={16} class={severity} role="img" aria-label={severity} />;
}

export function Finding({ finding, href }: { finding: PlacedFinding; href?: string }) {
  const { code, severity, message, place, line, column, hint, fixable, excerpt, hosts } = finding;
  const position = [place || 'The whole source', line, column].filter(Boolean).join(':');
  return (
    <li class="finding">
      <SeverityIcon severity={severity} />
      <div>
        <p class="where">
          {href ? <a href={href}>{position}</a> : <span>{position}</span>}
          <span class="tag">{code}</span>
        </p>
        <p>{message}</p>
        {excerpt && (
          <pre>
            {excerpt.text.slice(0, excerpt.column - 1)}
            <mark>{excerpt.text.slice(excerpt.column - 1)}</mark>
          </pre>
        )}
        {hint && (
          <p class="muted">
            {hint}{' '}
            {fixable && (
              <>
                <code>skillway check --fix</code> does this.
              </>
            )}
          </p>
        )}
        {hosts && (
          <ul class="muted">
            {hosts.map(({ id, name, phrase }) => (
              <li key={id}>
                {name} {phrase}.
              </li>
            ))}
          </ul>
        )}
      </div>
    </li>
  );
}
