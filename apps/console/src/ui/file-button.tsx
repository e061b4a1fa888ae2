import { type ComponentProps, type ReactNode, useRef } from 'react';

type Props = ComponentProps<'button'> & { onChoose: (files: File[]) => void };

/** A button that asks for files. */
export function FileButton({ onChoose, ...props }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" {...props} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onChoose([...(target.files ?? [])]);
          // Or choosing the same file again would be no change.
          target.value = '';
        }}
      />
    </>
  );
}
