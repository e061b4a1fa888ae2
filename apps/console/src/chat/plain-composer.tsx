import type { ComponentProps, ReactNode } from 'react';
import type { Settings } from '../api/types.js';
import { useWorkspace } from '../shell/workspace.js';
import { formatCount } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Composer } from './composer.js';
import { Suggestions } from './suggestions.js';

type Props = ComponentProps<typeof Composer> & { settings: Settings; hasHistory?: boolean };

/** The composer of a session with no agent, which says what its settings are. */
export function PlainComposer({ settings, hasHistory, ...props }: Props): ReactNode {
  const { models, isOffline } = useWorkspace();
  const model = isOffline ? 'Offline model' : (settings.model ?? models.find((model) => model.default)?.name);
  const isModelGone = settings.model !== null && !models.some(({ name }) => name === settings.model);
  const hint = `${model} · ${formatCount(settings.tools_enabled.length, 'tool')} · grounding ${settings.grounding}`;
  return (
    <Composer {...props} hint={hint}>
      {isOffline && hasHistory && <Suggestions className="chips" settings={settings} sender={props.sender} />}
      {isModelGone && (
        <p className="notice warning">
          <Icon name="model" />
          <span>
            The model <b>{settings.model}</b> is no longer on this server's list, so another may answer. Choose one in
            Settings.
          </span>
        </p>
      )}
    </Composer>
  );
}
