import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

/** Ends a list, and gives way to the list's next page when it is scrolled near. */
export function More({ children }: { children: ComponentChildren }) {
  const mark = useRef<HTMLLIElement>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => seen.some((each) => each.isIntersecting) && setNear(true));
    observer.observe(mark.current!);
    return () => observer.disconnect();
  }, []);
  return isNear ? <>{children}</> : <li class="more" ref={mark} aria-hidden="true" />;
}
