import type { ReactNode } from 'react';
import { formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { useNow } from '../ui/use-now.js';

const MINUTE_MS = 60_000;
const LONG_MINUTES = 5;
const TOO_LONG_MINUTES = 30;

function inWords(minutes: number): string {
  if (minutes < 1) return '<1 min';
  if (minutes < 60) return `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

/** How long somebody has waited, in a colour that grows urgent. */
export function Waited({ since }: { since: string }): ReactNode {
  const minutes = Math.floor((useNow(MINUTE_MS / 6) - Date.parse(since)) / MINUTE_MS);
  const tone = minutes < LONG_MINUTES ? 'neutral' : minutes < TOO_LONG_MINUTES ? 'warning' : 'danger';
  return (
    <time className={`badge waited ${tone}`} dateTime={since} title={`Waiting since ${formatTime(since)}`}>
      <Icon name="clock" /> <span className="spoken-only">Has waited</span> {inWords(minutes)}
    </time>
  );
}
