import { Injectable } from '@nestjs/common';
import { Accounts, type Caller, type EndUserKey, EndUsers } from '#auth';
import { Schedules } from '#automation';
import { ignoreRefusal } from '#core';
import { Documents } from '#knowledge';
import { allOf, Exporter } from '#sessions';

/** Puts together the documents that `sendJson` sends. */
@Injectable()
export class Exports {
  constructor(
    private readonly exporter: Exporter,
    private readonly endUsers: EndUsers,
    private readonly accounts: Accounts,
    private readonly schedules: Schedules,
    private readonly documents: Documents,
  ) {}

  async ofEndUser(caller: Caller, key: EndUserKey): Promise<object> {
    return {
      ...(await this.exporter.exportEndUser(caller, key)),
      schedules: await this.schedules.ofEndUser(caller, key),
    };
  }

  ofTenant(caller: Caller, tenant: string): object {
    return {
      end_users: this.endUsersOf(caller, tenant),
      accounts: this.accountsOf(caller, tenant),
      documents: this.documents.ofTenant(tenant),
      schedules: allOf((page) => this.schedules.list(caller, page, tenant)),
    };
  }

  private async *endUsersOf(caller: Caller, tenant: string): AsyncGenerator<object> {
    for await (const endUser of allOf((page) => this.endUsers.list(caller, page, { tenant }))) {
      // They may have been erased meanwhile.
      const exported = await this.exporter.exportEndUser(caller, endUser).catch(ignoreRefusal);
      if (exported) yield exported;
    }
  }

  private async *accountsOf(caller: Caller, tenant: string): AsyncGenerator<object> {
    for await (const account of allOf((page) => this.accounts.list(caller, page, tenant)))
      yield { account, ...(await this.exporter.ofUser(caller, account.id)) };
  }
}
