import { TypeOrmModule } from '@nestjs/typeorm';
import { plainToInstance } from 'class-transformer';
import { validateSync } from 'class-validator';
import { Accounts, User } from '#auth';
import { loadConfig } from '#config';
import { Refusal, StartError } from '#errors';
import { cleanJson } from '#text';
import { RegisterDto } from '../../api/src/auth/auth.dto.js';
import { readPassword } from './read-password.js';
import { withDatabase } from './with-modules.js';

export async function createUser(email: string, username: string | undefined): Promise<void> {
  const config = loadConfig();
  const fields = plainToInstance(RegisterDto, cleanJson({ email, username }));
  check(fields, { skipUndefinedProperties: true });
  fields.password = cleanJson(await readPassword({ isNew: true }));
  check(fields);

  const parts = { imports: [TypeOrmModule.forFeature([User])], providers: [Accounts] };
  const account = await withDatabase(config, parts, (app) =>
    app.get(Accounts).register(fields.email, fields.password, fields.username),
  ).catch((error: unknown) => {
    throw error instanceof Refusal ? new StartError(error.message) : error;
  });
  console.log(`Created the account ${account.email}, with the id ${account.id}.`);
}

/** By the rules of `POST /auth/register`. */
function check(fields: RegisterDto, options?: { skipUndefinedProperties: boolean }): void {
  const problems = validateSync(fields, options).map(({ constraints = {} }) => Object.values(constraints)[0]);
  if (problems.length) throw new StartError(`${problems.join('; ')}.`);
}
