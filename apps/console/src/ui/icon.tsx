import type { ComponentProps, ReactNode } from 'react';

const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z';

const PATHS = {
  alert: 'M12 4 2.5 20h19zM12 10v4.5M12 17.4v.1',
  book: 'M12 6.5C10 5 7 4.5 3.5 5v13c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5zv13',
  building: 'M4 21V4h10v17M14 9h6v12M2 21h20M8 8h2M8 12h2M8 16h2',
  chart: 'M4 4v16h16M9 16v-4M13.5 16V8M18 16v-6',
  check: 'm5 12.5 4.5 4.5L19 7.5',
  chevron: 'm9.5 6 6 6-6 6',
  clip: 'm19.5 11.5-7.4 7.4a4.6 4.6 0 0 1-6.5-6.5l7.7-7.7a3.1 3.1 0 0 1 4.4 4.4L10 16.8a1.5 1.5 0 0 1-2.2-2.2l7-7',
  clock: `${RING}M12 7.5V12l3 2`,
  close: 'm6 6 12 12M18 6 6 18',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  document: 'M6 3h8l5 5v13H6zM13.5 3v5.5H19M9.5 13h6M9.5 16.5h6',
  done: `${RING}M8 12.5l3 3 5-6`,
  edit: 'M4 20l1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5',
  eye: 'M2.5 12C5 7.5 8 5.5 12 5.5s7 2 9.5 6.5c-2.5 4.5-5.5 6.5-9.5 6.5s-7-2-9.5-6.5zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z',
  inbox: 'M3.5 13 6 5h12l2.5 8v6h-17zH9l1 2.5h4l1-2.5h5.5',
  key: 'M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM11.3 12.3 20 3.5M16.5 7l3 3',
  leave: 'M10 4H5v16h5M15 8l4 4-4 4M19 12H9',
  memory: 'M6 4h12v17l-6-4.5L6 21z',
  menu: 'M4 7h16M4 12h16M4 17h16',
  message: 'M4 5h16v11.5H9.5L4 20.5z',
  model: 'M12 3c.7 5.5 3.5 8.3 9 9-5.5.7-8.3 3.5-9 9-.7-5.5-3.5-8.3-9-9 5.5-.7 8.3-3.5 9-9z',
  people:
    'M9 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM2.5 20a6.5 5.5 0 0 1 13 0M16 5a3.5 3.5 0 0 1 0 6.2M18.5 15.3c1.8 1 3 2.7 3 4.7',
  person: 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5a7.5 5.5 0 0 1 15 0',
  plus: 'M12 5v14M5 12h14',
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2 1-1.2 1.8M12 16.7v.1`,
  refused: `${RING}M5.7 5.7l12.6 12.6`,
  retry: 'M19.5 12a7.5 7.5 0 1 1-2.4-5.5L20 9M20 4v5h-5',
  search: 'M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20',
  send: 'M12 19V5M6 11l6-6 6 6',
  settings:
    'M4 7.5h9M18 7.5h2M4 16.5h2M11 16.5h9M15.5 5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8.5 14a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z',
  shield: 'M12 3 4.5 6v6c0 4.5 3 7.5 7.5 9 4.5-1.5 7.5-4.5 7.5-9V6zM9 12l2.2 2.2L15 10',
  stop: 'M6 6h12v12H6z',
  theme: 'M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z',
  tool: 'M13.5 3 5 13.5h6.5l-1 7.5L19 10.5h-6.5z',
  trace: 'M3 4v16M7 7h6M11 12h10M8 17h7',
  trash: 'M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13',
  webhook: 'M20.5 3.5 3.5 10l7 3.5 3.5 7zl-10 10',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden>
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({
  icon,
  label,
  ...props
}: ComponentProps<'button'> & { icon: IconName; label: string }): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...props}>
      <Icon name={icon} />
    </button>
  );
}
