import { plainToInstance } from 'class-transformer';
import { validateSync } from 'class-validator';
import { type AccountRole, Accounts, User } from '#auth';
import { type Config, loadProjectConfig } from '#config';
import { cleanJson, Refusal, StartError } from '#core';
import { repositoriesOf } from '#database';
import { RegisterDto } from '../../api/src/auth/auth.dto.js';
import { readPassword } from './read-password.js';
import { withDatabase } from './with-modules.js';

export async function createUser(
  email: string,
  { username, role }: { username?: string; role?: AccountRole },
): Promise<void> {
  const config = await loadProjectConfig();
  const fields = checked({ email, username });
  const { password } = checked({ password: await readPassword({ isNew: true }) });
  const account = await withAccounts(config, (accounts) => accounts.register({ ...fields, password, role }));
  console.log(`Created the account ${account.email}, with the id ${account.id} and the role ${account.role}.`);
}

export async function setRole(email: string, role: AccountRole): Promise<void> {
  const account = await withAccounts(await loadProjectConfig(), async (accounts) =>
    accounts.update(await accounts.idOf(email), { role }),
  );
  console.log(`The account ${account.email} now has the role ${account.role}.`);
}

export async function setPassword(email: string): Promise<void> {
  const config = await loadProjectConfig();
  const { password } = checked({ password: await readPassword({ isNew: true }) });
  const account = await withAccounts(config, async (accounts) =>
    accounts.update(await accounts.idOf(email), { password }),
  );
  console.log(`The account ${account.email} has its new password, and its tokens have ended.`);
}

function withAccounts<T>(config: Config, work: (accounts: Accounts) => Promise<T>): Promise<T> {
  const parts = { providers: [...repositoriesOf(User), Accounts] };
  return withDatabase(config, parts, (app) => work(app.get(Accounts))).catch((error: unknown) => {
    throw error instanceof Refusal ? new StartError(error.message) : error;
  });
}

/** The given fields, by the rules of `POST /auth/register`. */
function checked<Fields extends Partial<RegisterDto>>(given: Fields): Fields {
  const fields = plainToInstance(RegisterDto, cleanJson(given));
  const errors = validateSync(fields, { skipUndefinedProperties: true });
  const problems = errors.map(({ constraints = {} }) => Object.values(constraints)[0]);
  if (problems.length) throw new StartError(`${problems.join('; ')}.`);
  return { ...given, ...fields };
}
