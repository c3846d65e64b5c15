import { Check, Copy } from 'lucide-preact';
import { useRef, useState } from 'preact/hooks';

/** Text to be copied. */
export function Snippet({ label, text }: { label: string; text: string }) {
  const code = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState<string>();
  async function copy(): Promise<void> {
    // Over plain HTTP a browser has no clipboard for the page, so the text is selected for the user to copy.
    if (!isSecureContext) return getSelection()?.selectAllChildren(code.current!);
    await navigator.clipboard.writeText(text);
    setCopied(text);
  }
  return (
    <figure class="snippet">
      <figcaption>
        {label}
        <button class="quiet" onClick={copy} onBlur={() => setCopied(undefined)} aria-live="polite">
          {copied === text ? <Check size={14} /> : <Copy size={14} />}
          {copied === text ? 'Copied' : 'Copy'}
        </button>
      </figcaption>
      <pre ref={code}>{text}</pre>
    </figure>
  );
}
