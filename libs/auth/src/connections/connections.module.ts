import { Module } from '@nestjs/common';
import { Credentials } from './credentials.js';
import { Providers } from './providers.js';
import { Renewals } from './renewals.js';
import { SignIns } from './sign-ins.js';
import { Vault } from './vault.js';

const services = [Credentials, Providers, Renewals, SignIns];

@Module({ providers: [Vault, ...services], exports: services })
export class ConnectionsModule {}
