import type { ChatPart } from 'agentcore/client';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useWidget } from './context.js';
import { Icon } from './controls.js';

/** A stored file. It is fetched with the user's token, since its address lasts only an hour. */
export function FileLink({ part }: { part: ChatPart }): VNode {
  const { chat } = useWidget();
  const { filename, mediaType, url } = part as unknown as Record<'filename' | 'mediaType' | 'url', string>;
  // Each read of the history gives another address, which would load the picture again.
  const [firstUrl] = useState(url);
  const [isPicture, setIsPicture] = useState(mediaType.startsWith('image/'));
  const download = (): void => void chat.download(new URL(url).pathname.split('/').at(-1)!, filename);
  return isPicture ? (
    <button class="picture" onClick={download}>
      <img src={firstUrl} alt={filename} onError={() => setIsPicture(false)} />
    </button>
  ) : (
    <button class="file" onClick={download}>
      <Icon name="file" />
      <bdi>{filename}</bdi>
    </button>
  );
}
