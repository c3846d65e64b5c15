import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** A menu of links beside a page. On a phone it is one row that scrolls, with the `chosen` link in view. */
export function Choices({ label, chosen, children }: { label: string; chosen: string; children: ComponentChildren }) {
  const menu = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const link = menu.current!.querySelector<HTMLElement>('[aria-current="true"]');
    // `scrollIntoView` would move the page too.
    if (link) menu.current!.scrollLeft = link.offsetLeft - (menu.current!.clientWidth - link.offsetWidth) / 2;
  }, [chosen]);
  return (
    <nav class="choices" ref={menu} aria-label={label}>
      {children}
    </nav>
  );
}
