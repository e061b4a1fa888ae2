// Office's XML. Names are compared without their prefixes, which each program chooses for itself.
import { type Element, isTag, type ParentNode } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';
import { Unreadable } from '../../unreadable.js';

/** The root. The parser forgives everything, so a part that was cut short is looked for here. */
export function parseXml(xml: string): Element {
  const root = parseDocument(xml, { xmlMode: true }).children.find(isTag);
  if (!root || (root.children.length && !xml.slice(-1000).includes(`</${root.name}`))) throw Unreadable.damaged();
  return root;
}

export function nameOf({ name }: Element): string {
  return name.slice(name.indexOf(':') + 1);
}

/** All of them, or those of one name. */
export function children(parent: ParentNode | undefined, name?: string): Element[] {
  return parent?.children.filter((node): node is Element => isTag(node) && (!name || nameOf(node) === name)) ?? [];
}

export function child(parent: ParentNode | undefined, ...path: string[]): Element | undefined {
  return path.reduce((found, name) => children(found, name)[0], parent as Element | undefined);
}

/** In the document's order. */
export function descendants(parent: ParentNode | undefined, ...names: string[]): Element[] {
  return DomUtils.findAll((element) => names.includes(nameOf(element)), parent?.children ?? []);
}

export function attribute(element: Element | undefined, name: string): string | undefined {
  const attributes = element?.attribs ?? {};
  return attributes[name] ?? attributes[Object.keys(attributes).find((key) => key.endsWith(`:${name}`)) ?? ''];
}

/** The `val` of the element at this path. */
export function valueAt(parent: ParentNode | undefined, ...path: string[]): string | undefined {
  return attribute(child(parent, ...path), 'val');
}

export function isTrue(value: string | undefined): boolean {
  return value === '1' || value === 'true' || value === 'on';
}

/** For a switch such as `<strike/>`, which is on unless it says otherwise. */
export function isOn(element: Element | undefined): boolean {
  return element !== undefined && isTrue(attribute(element, 'val') ?? 'on');
}

export function textOf(element: Element | undefined): string {
  return element ? DomUtils.textContent(element) : '';
}

/** Of a thing that is stored twice, for newer and older programs, it keeps the first. */
export function dropAlternatives(root: Element): void {
  for (const choice of descendants(root, 'AlternateContent')) {
    const [first] = children(choice);
    replace(choice, children(first));
  }
}

export function replace(element: Element, replacements: Element[]): void {
  for (const replacement of replacements) DomUtils.prepend(element, replacement);
  DomUtils.removeElement(element);
}
