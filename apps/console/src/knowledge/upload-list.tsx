import './upload-list.css';
import type { ReactNode } from 'react';
import type { KnowledgeDocument } from '../api/types.js';
import { useSlot } from '../api/use-stored.js';
import { formatTime } from '../ui/format.js';
import { Icon, IconButton } from '../ui/icon.js';
import { SteadyButton } from '../ui/steady-button.js';
import { dismiss, drop, enqueue, type Place, remarks, underWay, type Upload } from './uploads.js';

/** What is on its way, what waits for an answer and what went wrong, whichever base is shown. */
export function UploadList({ shownBase }: { shownBase: string }): ReactNode {
  const uploads = useSlot(underWay());
  const remarked = useSlot(remarks());
  const labelOf = ({ base, tenant, name }: Place): string =>
    `${name}${tenant ? ` for ${tenant}` : ''}${base === shownBase ? '' : ` (in ${base})`}`;
  if (!uploads.length && !remarked.length) return null;
  return (
    <div className="uploads">
      {remarked.map((remark, index) => (
        <div key={index} className={`notice ${remark.tone}`} role="alert">
          <Icon name="alert" />
          <span>
            {labelOf(remark)}: {remark.text}
          </span>
          <button type="button" className="text-button" onClick={() => dismiss(remark)}>
            Dismiss
          </button>
        </div>
      ))}
      {uploads.map((upload) =>
        upload.stage === 'asking' && upload.replaces ? (
          <Question key={upload.key} upload={upload} label={labelOf(upload)} replaces={upload.replaces} />
        ) : (
          <Progress key={upload.key} upload={upload} label={labelOf(upload)} />
        ),
      )}
    </div>
  );
}

interface Props {
  upload: Upload;
  label: string;
}

function Question({ upload, label, replaces }: Props & { replaces: KnowledgeDocument }): ReactNode {
  return (
    <section className="callout warning" aria-label={`Replace ${label}?`}>
      <h2 aria-live="polite">
        <Icon name="document" /> Replace {label}?
      </h2>
      <p className="plain">
        “{replaces.title}”, of {formatTime(replaces.updated_at)}, has this name, and its text would be lost. Its title
        and link stay, unless the file's front matter gives others.
      </p>
      <div className="toolbar">
        <SteadyButton type="button" className="button primary" onClick={() => enqueue(upload)}>
          Replace
        </SteadyButton>
        <button type="button" className="button" onClick={() => drop(upload)}>
          Keep the old one
        </button>
      </div>
    </section>
  );
}

function Progress({ upload, label }: Props): ReactNode {
  const { stage, share } = upload;
  const isSent = share === 1;
  const sending = isSent ? 'Reading…' : `${Math.floor(100 * share)}%`;
  return (
    <div className="upload card">
      <span className="clipped">{label}</span>
      <span className="faint">{stage === 'queued' ? 'Waiting…' : sending}</span>
      {!isSent && <IconButton icon="close" label={`Cancel the upload of ${label}`} onClick={() => drop(upload)} />}
      <progress aria-label={`Upload of ${label}`} value={isSent ? undefined : share} />
    </div>
  );
}
