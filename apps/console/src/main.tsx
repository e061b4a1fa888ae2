import './ui/theme.css';
import './ui/controls.css';
import { type ReactNode, StrictMode, useSyncExternalStore } from 'react';
import { createRoot } from 'react-dom/client';
import { token } from './api/token.js';
import { forgetOthersDrafts } from './api/use-stored.js';
import { SignInPage } from './auth/sign-in-page.js';
import { Shell } from './shell/shell.js';
import { applySavedTheme } from './shell/theme-button.js';
import { Boundary } from './ui/boundary.js';
import { Empty } from './ui/states.js';

function Console(): ReactNode {
  const current = useSyncExternalStore(token.subscribe, token.get);
  return current ? <Shell key={current} /> : <SignInPage />;
}

const crashed = (
  <Empty icon="alert" title="The console failed">
    Reload the page. Your runs go on without it.
  </Empty>
);

applySavedTheme();
forgetOthersDrafts();
token.subscribe(forgetOthersDrafts);
createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <Boundary fallback={crashed}>
      <Console />
    </Boundary>
  </StrictMode>,
);
