import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Config, type SkillTexts } from '#config';
import { Database } from '#database';
import { type Spec, WORKFLOW_SPEC } from './spec.js';

/** The text of a version's skills has a row of its own, since few runs read it. */
const skillsIdOf = (version: string): string => `${version} skills`;

/** A run is pinned to its agent's version, which any worker must then be able to read, whatever its own config. */
@Injectable()
export class Specs implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  async onModuleInit(): Promise<void> {
    for (const agent of this.config.agents.values()) {
      await this.store(agent.version, { ...(agent satisfies Spec), code: undefined, skillTexts: undefined });
      if (agent.skillTexts) await this.store(skillsIdOf(agent.version), agent.skillTexts);
    }
    if (this.config.file.workflows.length) await this.store(WORKFLOW_SPEC.id, WORKFLOW_SPEC.body);
  }

  find(id: string | null): Promise<Spec | undefined> {
    return this.read(id);
  }

  async skillTexts(version: string): Promise<SkillTexts> {
    return (await this.read<SkillTexts>(skillsIdOf(version))) ?? {};
  }

  private async store(id: string, body: object): Promise<void> {
    const sql = 'INSERT INTO specs (id, body) VALUES ($1, $2) ON CONFLICT DO NOTHING';
    await this.database.query(sql, [id, JSON.stringify(body)]);
  }

  private async read<Body>(id: string | null): Promise<Body | undefined> {
    const [row] = await this.database.query<{ body: Body }>('SELECT body FROM specs WHERE id = $1', [id]);
    return row?.body;
  }
}
