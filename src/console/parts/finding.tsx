import { CircleX, TriangleAlert } from 'lucide-preact';
import type { Problem } from '../../survey/problem.ts';
import { skillLink } from '../state/route.ts';

export function SeverityIcon({ severity }: Pick<Problem, 'severity'>) {
  const Icon = severity === 'error' ? CircleX : TriangleAlert;
  return <Icon size={16} class={severity} role="img" aria-label={severity} />;
}

export function Finding({ finding, href }: { finding: Problem; href?: string }) {
  const { code, severity, message, place, line, column, hint, fixable, excerpt, hosts, consequence, other } = finding;
  const position = [place || 'This server', line, column].filter(Boolean).join(':');
  return (
    <li class="finding">
      <SeverityIcon severity={severity} />
      <div>
        <p class="where">
          {href ? <a href={href}>{position}</a> : <span>{position}</span>}
          <span class="tag">{code}</span>
        </p>
        <p>
          {message} {consequence && <strong>{consequence}</strong>}
        </p>
        {other && (
          <p>
            The other skill is <a href={skillLink(other.id)}>{other.place}</a>, from {other.source}.
          </p>
        )}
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
