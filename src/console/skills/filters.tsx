import type { Group, SkillGroups } from '../../server/console/skill-list.ts';
import { number } from '../parts/numbers.ts';
import { linkTo, route, type Route } from '../state/route.ts';

/** Narrows the list to one source, and to a folder in it. A filter with nothing to choose from is left out. */
export function Filters({ sources, folders }: SkillGroups) {
  const { source, folder } = route.value;
  const show = (fields: Partial<Route>): void => void (location.hash = linkTo({ ...route.value, ...fields }));
  return (
    <>
      {(sources.length > 1 || source) && (
        <Filter label="Source" groups={sources} chosen={source} onChoose={(source) => show({ source, folder: '' })} />
      )}
      {(folders.length > 0 || folder) && (
        <Filter label="Folder" groups={folders} chosen={folder} onChoose={(folder) => show({ folder })} />
      )}
    </>
  );
}

function Filter(props: { label: string; groups: Group[]; chosen?: string; onChoose: (name: string) => void }) {
  const { label, groups, chosen = '', onChoose } = props;
  return (
    <select aria-label={label} value={chosen} onChange={(event) => onChoose(event.currentTarget.value)}>
      <option value="">All {label.toLowerCase()}s</option>
      {groups.map(({ name, count }) => (
        <option key={name} value={name}>
          {name} ({number(count)})
        </option>
      ))}
    </select>
  );
}
