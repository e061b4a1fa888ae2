import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Config, type ConnectionConfig, discoveredAt } from '#config';
import { messageOf, notFound, shorten } from '#core';
import { Outbound } from '#outbound';
import { Credentials, type Slot } from './credentials.js';
import { Provider, type ProviderDetails, providerDown } from './provider.js';

const CAUSE_TOKENS = 60;

/** Whoever a credential is looked up for. */
export interface Holder {
  userId: string;
  tenant?: string;
}

/** The config's connections, and the provider of each. */
@Injectable()
export class Providers {
  constructor(
    private readonly credentials: Credentials,
    private readonly outbound: Outbound,
    private readonly config: Config,
  ) {}

  declared(connection: string): ConnectionConfig {
    if (!Object.hasOwn(this.config.file.connections, connection)) throw notFound('connection');
    return this.config.file.connections[connection]!;
  }

  /** Unset for a tenant's connection and a user of none. */
  slotOf(connection: string, { userId, tenant }: Holder): Slot | undefined {
    if (this.declared(connection).per === 'user') return { connection, userId };
    return tenant === undefined ? undefined : { connection, tenant };
  }

  hasSignIn(connection: string): boolean {
    return Boolean(
      this.config.env.PUBLIC_URL &&
      (this.declared(connection).authorizeUrl ?? discoveredAt(this.config.file, connection)),
    );
  }

  /** Unset for a connection that only holds what the team has put there. */
  async find(connection: string): Promise<Provider | undefined> {
    const declared = this.declared(connection);
    const serverUrl = discoveredAt(this.config.file, connection);
    const details = serverUrl
      ? await this.discovered(connection, serverUrl)
      : declared.tokenUrl && (declared as ProviderDetails);
    return details ? new Provider(connection, details, this.redirectUri, this.outbound) : undefined;
  }

  private get redirectUri(): string {
    return `${this.config.env.PUBLIC_URL}/connections/callback`;
  }

  /** It is stored once, so that all processes are one client, and no later answer can send our tokens elsewhere. */
  private async discovered(connection: string, serverUrl: string): Promise<ProviderDetails> {
    const declared = this.declared(connection);
    const basis = createHash('sha256')
      .update(JSON.stringify([serverUrl, this.redirectUri, declared.clientId]))
      .digest('hex');
    const slot = { connection: `${connection} ${basis}` };
    const known = await this.credentials.find<ProviderDetails>(slot);
    if (known)
      return {
        ...known.secret,
        ...(declared.clientId && declared),
        scopes: declared.scopes ?? known.secret.scopes,
      };
    const { discover } = await import('./discovery.js');
    const details = await discover(serverUrl, declared, this.redirectUri, this.outbound).catch((error: unknown) => {
      throw providerDown(connection, shorten(this.config.withoutSecrets(messageOf(error)), CAUSE_TOKENS));
    });
    await this.credentials.saveUnlessThere(slot, details);
    return this.discovered(connection, serverUrl);
  }
}
