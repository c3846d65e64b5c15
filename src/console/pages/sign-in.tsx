import { useEffect, useRef } from 'preact/hooks';
import { session } from '../state/session.ts';

export function SignIn({ refusal }: { refusal?: string }) {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    document.title = 'Sign in · skillway';
    box.current!.focus();
  }, []);
  function submit(event: Event): void {
    event.preventDefault();
    session.value = { token: box.current!.value.trim().replace(/^bearer\s+/i, '') };
  }
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src="console/icon.svg" alt="" width={40} height={40} />
        <h1>Sign in to skillway</h1>
        <p class="muted">
          This server holds the skills of your agents. Paste the bearer token that they use. It is kept only until you
          close this tab.
        </p>
        <label for="token">Token</label>
        <input
          id="token"
          ref={box}
          type="password"
          autocomplete="off"
          required
          pattern="\s*[!-~][ -~]*\s*"
          title="A token has only ASCII letters, digits and punctuation."
        />
        {refusal && (
          <p class="error" role="alert">
            {refusal}
          </p>
        )}
        <button class="primary">Sign in</button>
      </form>
    </main>
  );
}
