import { Injectable } from '@nestjs/common';
import type { Role } from '#auth';
import { invalidField, Refusal } from '#core';
import { ModelCatalog } from '#llm';
import { MEMORY_TOOLS, ToolRegistry } from '#tools';
import type { Session, SessionSettings } from './session.entity.js';

/** What a session's settings must agree with: this server's tools and models, and each other. */
@Injectable()
export class SessionRules {
  constructor(
    private readonly tools: ToolRegistry,
    private readonly models: ModelCatalog,
  ) {}

  /** Judges only what changes, so that a session can still be edited after the operator removes a tool. */
  accept(
    role: Role,
    current: SessionSettings & Pick<Session, 'agent'>,
    changes: Partial<SessionSettings>,
  ): Partial<SessionSettings> {
    const setting = Object.keys(changes).find((key) => key !== 'name');
    if (current.agent !== null && setting)
      throw invalidField(setting, `${setting} can't be set in an agent's session.`);
    const unknown = changes.tools_enabled?.find(
      (name) => !this.tools.find(name) && !current.tools_enabled.includes(name),
    );
    if (unknown !== undefined) {
      const server = this.tools.awaitedServerOf(unknown);
      const advice = server ? `The MCP server ${server} has not connected yet.` : 'GET /tools lists them.';
      throw invalidField('tools_enabled', `tools_enabled has the unknown tool ${JSON.stringify(unknown)}. ${advice}`);
    }
    const closed = changes.tools_enabled?.find(
      (name) => !current.tools_enabled.includes(name) && !this.tools.isOpenTo(role, this.tools.find(name)!),
    );
    if (closed !== undefined) {
      const message = `Your account can't use ${closed} in a plain session. The operator can allow a tool in MEMBER_TOOLS, unless its approver is staff.`;
      throw new Refusal('forbidden', 'tool_forbidden', message);
    }
    const models = this.models.names();
    if (typeof changes.model === 'string' && changes.model !== current.model && !models.includes(changes.model)) {
      throw invalidField('model', `model must be one of the configured ones: ${models.join(', ')}.`);
    }
    const { memory, tools_enabled, model } = { ...current, ...changes };
    // One place is taken by ask_user.
    const mostTools = this.models.maxTools(model) - 1;
    if ((changes.tools_enabled || changes.model !== undefined) && new Set(tools_enabled).size > mostTools) {
      throw invalidField('tools_enabled', `tools_enabled may have at most ${mostTools} tools with an OpenAI model.`);
    }
    const memoryTool = memory ? undefined : tools_enabled.find((name) => MEMORY_TOOLS.includes(name));
    if (memoryTool)
      throw invalidField('tools_enabled', `tools_enabled can't have ${memoryTool} while memory is false.`);
    return changes.tools_enabled ? { ...changes, tools_enabled: [...new Set(changes.tools_enabled)] } : changes;
  }
}
