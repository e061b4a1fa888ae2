import { defineConfig, defineTool, z } from 'agentcore';

// #region tool
const countRows = defineTool({
  name: 'count_rows',
  description: 'Count the rows of the attached table, and make a report.',
  parameters: z.object({}),
  async run(_, { files, progress }) {
    const [file] = await files.list();
    if (!file) return 'No file is attached.';
    progress('Counting…');
    const rows = (await files.read(file.id)).toString().split('\n').length;
    await files.create('report.txt', `${file.name} has ${rows} rows.`);
    return 'The report is attached.';
  },
});
// #endregion

export default defineConfig({ codeTools: [countRows], agents: { support: { tools: ['count_rows'], public: true } } });
