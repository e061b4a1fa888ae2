// What a DocumentReader's processes run.
import { cleanText } from '#core';
import { isTheRest, leaveOutRest, type LeftOut } from '../formats/left-out.js';
import { read, startOf } from '../formats/read.js';
import { MAX_CHARACTERS } from '../limits.js';
import { Unreadable } from '../unreadable.js';
import type { Document, Job, Outcome, Reading } from './messages.js';

// The names of sheets and attachments are their author's, and reach the model whatever its window.
const MOST_LEFT_OUT = 20;
const LONGEST_LEFT_OUT = 200;

async function readWithinLimits(document: Document): Promise<Reading> {
  const parts: LeftOut = new Set();
  let markdown = await read(document, parts);
  if (markdown.replace(/ ?\| ?/g, '|').length > MAX_CHARACTERS) {
    leaveOutRest(document, parts, MAX_CHARACTERS, 'characters');
    markdown = startOf(markdown);
  }
  const weightiestFirst = [...parts].sort((a, b) => Number(isTheRest(b)) - Number(isTheRest(a)));
  const leftOut = weightiestFirst.slice(0, MOST_LEFT_OUT).map((part) => cleanText(part.slice(0, LONGEST_LEFT_OUT)));
  if (parts.size > MOST_LEFT_OUT) leftOut.push(`${parts.size - MOST_LEFT_OUT} more parts`);
  return { markdown, leftOut };
}

export default async function perform(job: Job): Promise<Outcome> {
  try {
    if ('read' in job) return { result: await readWithinLimits(job.read) };
    return { result: (await import('../markdown/page.js')).splitPage(job.split) };
  } catch (error) {
    const { cause, message } = error instanceof Unreadable ? error : Unreadable.damaged();
    return { cause, message };
  }
}
