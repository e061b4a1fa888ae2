import type { Element } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import { checkbox } from '../../markdown/syntax.js';

/** What a form's control shows. Undefined for any other element. */
export function controlText(element: Element): string | undefined {
  const { type = '', value = '', checked, multiple } = element.attribs;
  if (element.name === 'input') {
    if (/^(?:checkbox|radio)$/i.test(type)) return checkbox(checked !== undefined);
    return /^(?:hidden|password)$/i.test(type) ? '' : value;
  }
  if (element.name !== 'select') return undefined;
  const options = DomUtils.getElementsByTagName('option', element);
  const selected = options.filter(({ attribs }) => attribs.selected !== undefined);
  const chosen = selected.length || multiple !== undefined ? selected : options.slice(0, 1);
  return options.map((option) => `${checkbox(chosen.includes(option))} ${DomUtils.textContent(option)}`).join(' ');
}

/** The box of an element that is drawn as one. */
export function ariaBox({ attribs }: Element): { text: string }[] {
  const state = attribs['aria-checked'];
  return state ? [{ text: ` ${checkbox(state === 'true')} ` }] : [];
}
