import './upload-list.css';
import type { ReactNode } from 'react';
import type { KnowledgeDocument } from '../api/types.js';
import { formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { SteadyButton } from '../ui/steady-button.js';
import { type Upload, uploads } from './uploads.js';
import { useUploads } from './use-uploads.js';

/** What is on its way, what waits for an answer and what went wrong, whichever base is shown. */
export function UploadList({ shownBase }: { shownBase: string }): ReactNode {
  const { underWay, remarks, dismiss } = useUploads();
  const labelOf = ({ base, name }: Pick<Upload, 'base' | 'name'>): string =>
    base === shownBase ? name : `${name} (in ${base})`;
  if (!underWay.length && !remarks.length) return null;
  return (
    <div className="uploads">
      {remarks.map((remark, index) => (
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
      {underWay.map((upload) =>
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
        <SteadyButton type="button" className="button primary" onClick={() => uploads.replace(upload)}>
          Replace
        </SteadyButton>
        <button type="button" className="button" onClick={() => uploads.drop(upload)}>
          Keep the old one
        </button>
      </div>
    </section>
  );
}

function Progress({ upload: { stage, share }, label }: Props): ReactNode {
  const isSent = share === 1;
  const sending = isSent ? 'Reading…' : `${Math.floor(100 * share)}%`;
  return (
    <div className="upload card">
      <span className="clipped">{label}</span>
      <span className="faint">{stage === 'queued' ? 'Waiting…' : sending}</span>
      <progress aria-label={`Upload of ${label}`} value={isSent ? undefined : share} />
    </div>
  );
}
