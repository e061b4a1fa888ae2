import { type AgentCoreError } from 'agentcore/client';
import './sign-in.css';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import { token } from '../api/token.js';
import { useAction } from '../api/use-action.js';
import { useLoad } from '../api/use-load.js';
import { Field, Form, Input } from '../ui/form.js';
import logo from '../ui/logo.svg';
import { Busy, Failure } from '../ui/states.js';

const HAS_SIGNED_IN = 'agentcore.has-signed-in';

export function SignInPage(): ReactNode {
  const { data, error } = useLoad(api.auth.registration);
  if (data || error) return <SignInForm isOpen={data?.open ?? false} />;
  return (
    <main className="centred">
      <Busy />
    </main>
  );
}

/** `isOpen` is whether anybody may make an account. */
function SignInForm({ isOpen }: { isOpen: boolean }): ReactNode {
  const [wantsAccount, setWantsAccount] = useState(() => !localStorage.getItem(HAS_SIGNED_IN) && !token.hasLapsed());
  const isNew = isOpen && wantsAccount;
  const [email, setEmail] = useState('');
  const [password, setPassword] = useState('');
  const [name, setName] = useState('');
  const { run, isBusy, error } = useAction();

  const enter = async (): Promise<void> => {
    const logIn = (): ReturnType<typeof api.auth.logIn> => api.auth.logIn({ email, password });
    // Somebody who has made their account in a terminal meets this form first.
    const orLogIn = (refusal: AgentCoreError): ReturnType<typeof logIn> =>
      refusal.code === 'email_taken' ? logIn().catch(() => Promise.reject(refusal)) : Promise.reject(refusal);
    const { access_token } = await (isNew
      ? api.auth.register({ email, password, username: name.trim() || null }).catch(orLogIn)
      : logIn());
    localStorage.setItem(HAS_SIGNED_IN, 'true');
    token.set(access_token);
  };

  return (
    <main className="sign-in">
      <title>AgentCore</title>
      <img src={logo} alt="" width={44} height={44} />
      <h1>{isNew ? 'Welcome to AgentCore' : 'Sign in to AgentCore'}</h1>
      <p className="muted">Watch an agent work, and see where each value came from.</p>
      <Form className="card" onSubmit={() => run(enter)}>
        {token.hasLapsed() && (
          <p className="notice warning" role="status">
            Your sign-in has ended. Sign in again, and you will find what you had typed.
          </p>
        )}
        <Field label="Email">
          <Input type="email" autoComplete="username" required autoFocus value={email} onChange={setEmail} />
        </Field>
        <Field label="Password">
          <Input
            type="password"
            autoComplete={isNew ? 'new-password' : 'current-password'}
            placeholder={isNew ? 'At least 8 characters' : undefined}
            required
            value={password}
            onChange={setPassword}
          />
        </Field>
        {isNew && (
          <Field label="Name (optional)">
            <Input autoComplete="given-name" placeholder="What the agent calls you" value={name} onChange={setName} />
          </Field>
        )}
        <Failure error={error} />
        <button className="button primary" disabled={isBusy}>
          {isNew ? 'Create account' : 'Sign in'}
        </button>
      </Form>
      {!isOpen && (
        <p className="muted">
          New here? Ask an admin for an account. The first admin is made with{' '}
          <code>agentcore user create EMAIL --role admin</code>.
        </p>
      )}
      <p className="muted" hidden={!isOpen}>
        {isNew ? 'Have an account on this server? ' : 'New here? '}
        <button type="button" className="text-button" onClick={() => setWantsAccount(!isNew)}>
          {isNew ? 'Sign in' : 'Create an account'}
        </button>
      </p>
    </main>
  );
}
