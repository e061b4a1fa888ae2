// What the page does for the config's client tool.
function pickDate(_: unknown, { element }: { element: HTMLElement }): Promise<{ day: string }> {
  const form = element.appendChild(document.createElement('form'));
  const day = Object.assign(document.createElement('input'), { type: 'date', ariaLabel: 'Day', required: true });
  day.min = new Date().toLocaleDateString('en-CA');
  form.append(day, ' ', Object.assign(document.createElement('button'), { textContent: 'Choose' }));
  // Not at each change: a year that is being typed is 0002 at first.
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve({ day: day.value });
    };
  });
}

Object.assign(document.querySelector('agentcore-chat')!, { tools: { pick_date: { execute: pickDate } } });
